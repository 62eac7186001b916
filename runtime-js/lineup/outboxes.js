// Lists on `window` that the app only adds to, such as `dataLayer`. A script that no recording has reads them, so they
// have no other form.

import { clip } from '../compare/findings.js';
import { isObject } from '../value/builtins.js';

/** @typedef {import('./side.js').Side} Side */

const DEEPEST = 5;
/** What may follow the name of such a list, where it is made, tested for or added to. */
const WITHOUT_READING = /^['"]|^\s*(?:\??\.push\b|=(?!=)|\|\||\?\?|&&|;)/;

/** @type {WeakMap<object, Map<string, boolean>>} For each program, by name. */
const known = new WeakMap();

/** @type {(program: import('../offline/program.js').Program, name: string) => boolean} */
function isOutbox(program, name) {
  const word = name.replaceAll('$', '\\$');
  const text = program.files.map((file) => file.source()).join('\n');
  // One that the app declares for itself, and does not expect to be there already, is its own.
  const isExpected = new RegExp(`${word}\\s*(?:\\|\\||\\?\\?)=?\\s*\\[\\]`).test(text);
  if (program.globalIds.has(name) && !isExpected) return false;
  const mentions = [
    ...text.matchAll(new RegExp(`(if \\(!?(?:window\\.)?)?(?<![\\w$])${word}(?![\\w$])(?=([^]{0,12}))`, 'g')),
  ];
  const isUnread = mentions.every(([, test, after]) => (test && after.startsWith(')')) || WITHOUT_READING.test(after));
  return isUnread && mentions.some(([, , after]) => after.includes('.push'));
}

/** @type {(side: Side) => string[]} */
function outboxesOf({ session }) {
  const { program, realm } = session;
  const answers = known.get(program) ?? new Map();
  known.set(program, answers);
  const lists = Object.keys(realm.global).filter(
    (name) => /^[\w$]+$/.test(name) && Array.isArray(session.global(name).get()),
  );
  for (const name of lists) if (!answers.has(name)) answers.set(name, isOutbox(program, name));
  return lists.filter((name) => answers.get(name));
}

/** @type {(value: unknown, side: Side, depth: number) => string} */
function inWords(value, side, depth) {
  if (typeof value === 'string') return JSON.stringify(value.replaceAll(side.session.tape.origin, ''));
  if (!isObject(value)) return String(value);
  const level = side.look(value);
  if (!level || depth === DEEPEST || ['function', 'host'].includes(level.kind)) return `${level?.kind}`;
  const items = level.items.map((item) => inWords(item, side, depth + 1));
  const entries = [...level.entries].map(([key, part]) => `${key}: ${inWords(part, side, depth + 1)}`).sort();
  const parts = [level.content ?? [], items, entries].flat().join(', ');
  return level.kind === 'object' ? `{ ${parts} }` : `${level.kind}(${parts})`;
}

/** @type {(sides: Side[]) => import('./walk.js').Mismatch[]} The first item that differs in each. */
export function compareOutboxes(sides) {
  return outboxesOf(sides[0]).flatMap((name) => {
    const [recorded, today] = sides.map((side) => {
      const list = side.session.global(name).get();
      const items = Array.isArray(list) ? (side.look(list)?.items ?? []) : [];
      return [...items.map((item) => inWords(item, side, 0)), '(absent)'];
    });
    const at = recorded.findIndex((item, index) => item !== today[index]);
    if (at < 0) return [];
    return {
      where: `${name}[${at}]`,
      names: [name],
      recorded: clip(recorded[at], 300),
      replayed: clip(today[at], 300),
    };
  });
}
