// Prints the elements of an XML file as JSON. The parser throws at anything that is not well-formed.

const { readFileSync } = require('node:fs');
const { SaxesParser } = require('saxes');

const [parser, elements] = [new SaxesParser(), []];
parser.on('opentag', (element) => elements.push(element));
parser.write(readFileSync(process.argv[2], 'utf8')).close();
console.log(JSON.stringify(elements));
