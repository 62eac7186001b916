// Checks each `{what, schema, document}` in a file, and that the schema would refuse a document with none of its fields.

const assert = require('node:assert/strict');
const Ajv = require('ajv');

const ajv = new Ajv({ strict: false, validateFormats: false });
for (const { what, schema, document } of require(process.argv[2])) {
  const fits = ajv.compile(schema);
  assert(fits(document), `${what}: ${ajv.errorsText(fits.errors)}`);
  assert(!fits({ next: [], ifIntended: [] }), `${what}: the schema says nothing`);
}
