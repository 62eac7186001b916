// The places where a program's text has a name, for what no run can tell: that nothing ever reads it.

/** @typedef {{file: number, before: string, after: string}} Mention With the text on each side of it. */

const CONTEXT = 60;
/** A name such as `MOST_ROWS`. */
export const CONSTANT = /^[A-Z][A-Z\d_]+$/;
/** In a script's address. That script may look the name up on `window`. */
const NAMES_CALLBACK = /[?&](?:callback|onload)=$/;
/** What opens code in a text: a handler in markup, the same through `setAttribute`, and a timer. */
const OPENS_CODE = [
  /(?:\bon[a-z]+=\\?['"]|javascript:)(?:[^<>'"`{}]*[^<>'"`{}.])?$/,
  /['"]on[a-z]+['"],\s*['"`](?:return )?$/,
  /\bset(?:Timeout|Interval)\(\s*['"`]$/,
];

/** @type {WeakMap<object, Map<string, Mention[]>>} For each program, by name. */
const known = new WeakMap();

/** @type {(program: import('./program.js').Program, name: string) => Mention[]} Comments and texts count too. */
export function mentionsOf(program, name) {
  const byName = known.get(program) ?? new Map();
  known.set(program, byName);
  if (!byName.has(name)) byName.set(name, [...eachMention(program, name)]);
  return byName.get(name);
}

/** @type {(program: import('./program.js').Program, name: string) => Generator<Mention>} For a caller that may stop early. */
export function* eachMention(program, name) {
  for (const file of name ? program.files : []) yield* mentionsIn(file.source(), name, file.index);
}

/** @type {(text: string, name: string, file: number) => Generator<Mention>} */
export function* mentionsIn(text, name, file) {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    const end = at + name.length;
    if (/[\w$]/.test(text.charAt(at - 1) + text.charAt(end))) continue;
    yield { file, before: text.slice(Math.max(0, at - CONTEXT), at), after: text.slice(end, end + CONTEXT) };
  }
}

/** @type {(mention: Mention) => boolean} As in `cart.name`. */
export const isMember = ({ before }) => /[^.]\.$/.test(before);

/** @type {(mention: Mention) => boolean} As in `name =` and `root['name'] =`. */
export const isAssigned = ({ after }) => /^(?:['"]\])?\s*=(?![=>])/.test(after);

/** @type {(mention: Mention) => boolean} As in `{ name: 1 }`. */
export const isKey = ({ before, after }) => /[{,]\s*$/.test(before) && after[0] === ':';

/** @type {(mention: Mention) => boolean} */
export const isInComment = ({ before }) => /(?:^|\n)\s*(?:\/\/|\/?\*)[^\n]*$/.test(before);

/** @type {(mention: Mention) => boolean} Whether it stands in a text that the browser runs, where it means a global. */
export const isInCodeText = (mention) =>
  !isInComment(mention) && OPENS_CODE.some((opens) => opens.test(mention.before));

/** @type {(mention: Mention) => boolean} */
export const isCallback = (mention) => !isInComment(mention) && NAMES_CALLBACK.test(mention.before);
