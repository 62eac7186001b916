// The lost names that the boot test cannot see: behind a boot of a new form, and among the globals that come after it.

import { exportsAmong } from '../offline/exports.js';
import { lostGlobal, lostNames } from '../offline/lost-names.js';
import { readBoot } from '../offline/stored.js';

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
