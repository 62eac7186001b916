// The lost names that the boot test cannot see: behind a boot of a new form, and among the globals that come after it.

import { types } from 'node:util';
import { codeOf } from '../offline/details.js';
import { exportsAmong, memberOf } from '../offline/exports.js';
import { lostGlobal, lostMethod, lostNames } from '../offline/lost-names.js';
import { readBoot } from '../offline/stored.js';
import { propertyOf } from '../value/builtins.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {Omit<Format.Mismatch, 'step'>} Loss */

/** @type {(difference: import('../offline/lost-names.js').LostName, when: string) => Loss} */
const lossOf = ({ place, recorded, replayed }, when) => ({
  where: `${place.describe()} ${when}`,
  names: [],
  recorded,
  replayed,
});

/** @type {(side: Side) => string[]} */
export const globalsOf = ({ session }) => Object.keys(session.realm.global);

/** @type {(today: Side, boot: Format.BootNames | null) => Loss[]} */
export function lostAtBoot({ session }, boot) {
  if (!boot?.unfinished) return [];
  const lost = lostNames({ session, stored: readBoot(boot.unfinished), undeclared: boot.undeclared });
  return lost.map((difference) => lossOf(difference, 'after boot'));
}

/** @type {(sides: Side[], atBoot: string[], boot: Format.BootNames | null) => Loss[]} `atBoot` has the recorded globals of then. */
export function lostSinceBoot([recorded, today], atBoot, boot) {
  const known = new Set([...atBoot, ...globalsOf(today)]);
  const gone = globalsOf(recorded).filter((name) => !known.has(name));
  const exports = boot?.undeclared.hasEditedHandlers ? [] : exportsAmong(recorded.session.program, gone);
  const lost = gone.flatMap((name) => lostGlobal(today.session, name, exports.includes(name)));
  return lost.map((difference) => lossOf(difference, 'in the end'));
}

/** @type {(side: Side, object: object | null) => string[]} Its own. */
function methodsOf({ session }, object) {
  if (!object || types.isProxy(object) || session.realm.names.has(object) || ArrayBuffer.isView(object)) return [];
  const isMethod = (/** @type {PropertyDescriptor} */ { value, get }) => typeof (get ?? value) === 'function';
  return Array.isArray(object)
    ? []
    : Object.getOwnPropertyNames(object).filter((key) => isMethod(propertyOf(object, key)));
}

/** @type {(sides: Side[], partners: Map<object, Set<object>>) => Loss[]} Of the objects that a walk has paired. */
export function lostMethods([recorded, today], partners) {
  /** @type {Map<string, {key: string, holder: object}>} One for each function under each key. */
  const holders = new Map();
  for (const [object, [holder]] of partners) {
    const prototype = types.isProxy(object) ? null : Reflect.getPrototypeOf(object);
    const inherited = prototype && !partners.has(prototype) ? methodsOf(recorded, prototype) : [];
    for (const key of [...methodsOf(recorded, object), ...inherited].filter((name) => !memberOf(holder, name)))
      holders.set(`${key} ${codeOf(recorded.session, memberOf(object, key)?.value)?.index}`, { key, holder });
  }
  const objects = () => [...partners.values()].flatMap((today) => [...today]);
  return [...holders.values()].flatMap((dropped) =>
    lostMethod(today.session, dropped, objects).map((difference) => {
      const caller = today.session.program.functions.findLast((fn) => fn.file.source(fn).includes(difference.use));
      return { ...lossOf(difference, 'in the end'), function: caller?.index };
    }),
  );
}
