// The places where a program's text has a name, for what no run can tell: that nothing ever reads it.

/** @typedef {{file: number, before: string, after: string}} Mention With the text on each side of it. */

const CONTEXT = 60;
/** A name such as `MOST_ROWS`. */
export const CONSTANT = /^[A-Z][A-Z\d_]+$/;
/** What opens code in a text: a handler in markup, the same through `setAttribute`, a timer, and a script's address. */
const OPENS_CODE = [
  /(?:\bon[a-z]+=\\?['"]|javascript:)(?:[^<>'"`{}]*[^<>'"`{}.])?$/,
  /['"]on[a-z]+['"],\s*['"`](?:return )?$/,
  /\bset(?:Timeout|Interval)\(\s*['"`]$/,
  /[?&](?:callback|onload)=$/,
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
  for (const file of name ? program.files : []) {
    const text = file.source();
    for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
      const end = at + name.length;
      if (/[\w$]/.test(text.charAt(at - 1) + text.charAt(end))) continue;
      yield {
        file: file.index,
        before: text.slice(Math.max(0, at - CONTEXT), at),
        after: text.slice(end, end + CONTEXT),
      };
    }
  }
}

/** @type {(mention: Mention) => boolean} As in `name =` and `root['name'] =`. */
export const isAssigned = ({ after }) => /^(?:['"]\])?\s*=(?![=>])/.test(after);

/** @type {(mention: Mention) => boolean} Whether it stands in a text that the browser runs, where it means a global. */
export function isInCodeText({ before }) {
  const isInComment = /(?:^|\n)\s*(?:\/\/|\/?\*)[^\n]*$/.test(before);
  return !isInComment && OPENS_CODE.some((pattern) => pattern.test(before));
}
