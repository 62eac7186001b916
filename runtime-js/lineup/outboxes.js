// Lists on `window` that the app only adds to, such as `dataLayer`. A script that no recording has reads them, so they
// have no other form.

import { clip } from '../compare/findings.js';
import { isObject } from '../value/builtins.js';
import { mentionsOf } from '../offline/mentions.js';

/** @typedef {import('./side.js').Side} Side */

const DEEPEST = 5;
/** The queues of well-known trackers. */
const OF_TRACKER = /^(?:dataLayer|uetq|_gaq|_hsq|_mtm|_paq)$/;
const ADDS = /^\??\.push\b/;

/** @type {(program: import('../offline/program.js').Program, name: string) => boolean} */
function isOutbox(program, name) {
  const mentions = mentionsOf(program, name);
  // One that the app declares for itself, and does not expect to be there already, is its own.
  const isExpected = OF_TRACKER.test(name) || mentions.some(({ after }) => /^\s*(?:\|\||\?\?)=?\s*\[\]/.test(after));
  if (program.globalIds.has(name) && !isExpected) return false;
  const isAddedTo = mentions.some(({ after }) => ADDS.test(after));
  return isAddedTo && mentions.every((mention) => leavesUnread(mention, name));
}

/** @type {(mention: import('../offline/mentions.js').Mention, name: string) => boolean} Whether the list is made, tested for or added to there. */
function leavesUnread({ before, after }, name) {
  const lead = before.replace(/window\.$/, '').trimEnd();
  const isOwnValue = lead.endsWith('=') && lead.slice(0, -1).trimEnd().endsWith(name);
  const isMade = /^\s*(?:\|\||\?\?)?=(?!=)/.test(after) && !/[=(]$/.test(lead);
  const isTested = (/if \(!?$/.test(lead) && after[0] === ')') || /^\s*&&/.test(after);
  const isNamed = /(?<!\[)['"]$/.test(before);
  return ADDS.test(after) || isOwnValue || isMade || isTested || isNamed;
}

/** @type {(side: Side) => string[]} */
function outboxesOf({ session }) {
  const lists = Object.keys(session.realm.global).filter((name) => Array.isArray(session.global(name).get()));
  return lists.filter((name) => isOutbox(session.program, name));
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
