// Writes runtime-js/host/idl.js and runtime-js/offline/idl-names.js.
// `node table.mjs <folder that has @webref/idl installed>`
//
// Web IDL does not say which operations are pure, so a query is told by its signature and its name. Where that is
// wrong, runtime-js/host/rules.js has a row.

import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const require = createRequire(join(process.argv[2], 'package.json'));
const { parseAll } = await import(pathToFileURL(require.resolve('@webref/idl')).href);
const { version } = require('@webref/idl/package.json');

const QUERY = /^(get|query|has|is|can|check|compare|contains|includes|lookup|to)(?![a-z])/;
const BUFFER = /ArrayBuffer|BufferSource|DataView|(Int|Uint|Float)\w+Array/;
/** The standards of what a scene holds: the DOM, styles, canvases, storage, history, the network, dialogs and timers. */
const OBSERVED = new Set(
  `dom html SVG mathml-core wai-aria selection-api cssom cssom-view css-typed-om web-animations webgl1 webgl2
  IndexedDB cookiestore fetch xhr websockets beacon url FileAPI clipboard-apis requestidlecallback uievents
  pointerevents touch-events intersection-observer resize-observer geometry`.split(/\s+/),
);

const bySpec = Object.entries(await parseAll()).sort(([a], [b]) => (a < b ? -1 : 1));
const definitions = bySpec.flatMap(([spec, list]) => list.map((definition) => ({ spec, definition })));
const ofType = (type) => definitions.filter(({ definition }) => definition.type.startsWith(type));
const callbacks = new Set(ofType('callback').map(({ definition }) => definition.name));

/** Every name in a type, such as `sequence` and `Node`. */
const namesIn = ({ generic, idlType }) => (typeof idlType === 'string' ? [idlType] : [generic, ...idlType.flatMap(namesIn)]);

function isQuery({ type, special, name, idlType, arguments: parameters }) {
  if (type !== 'operation' || !name) return false;
  const [result] = namesIn(idlType);
  const given = parameters.flatMap((parameter) => namesIn(parameter.idlType));
  const mayAct = result === 'undefined' || result === 'Promise' || given.some((it) => callbacks.has(it) || BUFFER.test(it));
  return !mayAct && (special === 'getter' || QUERY.test(name));
}

/** @type {Map<string, {reads: Set<string>, acts: Set<string>, constants: Set<string>, observed: Set<string>}>} */
const rows = new Map();
const attributes = new Set();

function addMember(holder, spec, member) {
  if (!rows.has(holder)) rows.set(holder, { reads: new Set(), acts: new Set(), constants: new Set(), observed: new Set() });
  const { reads, acts, constants, observed } = rows.get(holder);
  const has = (attribute) => member.extAttrs.some(({ name }) => name === attribute);
  if (member.type === 'attribute') attributes.add(member.name);
  if (member.special === 'stringifier') reads.add('toString');
  if (member.type === 'maplike') reads.add('get');
  if (member.type === 'maplike' || member.type === 'setlike') reads.add('has');
  if (member.type === 'attribute' && member.readonly && has('SameObject')) constants.add(member.name);
  if (isQuery(member)) return reads.add(member.name);
  // One overload that acts makes the name an effect.
  if (member.type === 'operation') acts.add(member.name);
  const isSetter = member.type === 'attribute' && (!member.readonly || has('PutForwards')) && !member.name.startsWith('on');
  const name = member.type === 'constructor' ? 'new' : member.type === 'operation' || isSetter ? member.name : '';
  if (name && OBSERVED.has(spec)) observed.add(name);
}

for (const { spec, definition } of [...ofType('interface'), ...ofType('namespace')]) {
  const includers = ofType('includes').filter((each) => each.definition.includes === definition.name);
  const holders = definition.type === 'interface mixin' ? includers.map((each) => each.definition.target) : [definition.name];
  for (const holder of holders) for (const member of definition.members) addMember(holder, spec, member);
}

const CREDIT = `// Written by \`cargo xtask idl\` from @webref/idl ${version} (MIT), the Web IDL of the standards of the W3C and the
// WHATWG as the Webref project collects it. Do not edit it`;

const lines = [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([holder, { reads, acts, constants, observed }]) => {
  const columns = [[...reads].filter((name) => !acts.has(name)), [...constants], [...observed]];
  return columns.flat().length > 0 ? `  ${holder}: ['${columns.map((names) => names.sort().join(' ')).join("', '")}'],` : [];
});
writeFileSync('runtime-js/host/idl.js', `${CREDIT}: an exception is a row of rules.js.

/**
 * For each interface: its operations that are queries, its attributes that never change, and its effects that scenes
 * observe, where \`new\` is the constructor.
 * @type {Record<string, [reads: string, constants: string, observed: string] | undefined>}
 */
export const IDL = {
${lines.join('\n')}
};
`);

const methods = new Set([...rows.values()].flatMap(({ reads, acts }) => [...reads, ...acts]).filter(Boolean));
writeFileSync('runtime-js/offline/idl-names.js', `${CREDIT}.

/** The operations of all interfaces. */
export const METHODS = '${[...methods].sort().join(' ')}';

/** Their attributes, but for handlers. */
export const ATTRIBUTES = '${[...attributes].filter((name) => !name.startsWith('on')).sort().join(' ')}';
`);
