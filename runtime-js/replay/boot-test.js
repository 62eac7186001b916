// The boot as one test: its effects, and all that it leaves behind.

import { digestOf } from '../offline/details.js';
import { lostMethod, lostNames } from '../offline/lost-names.js';

/** @typedef {import('./boot-pairing.js').BootDifference} BootDifference */
/** @typedef {import('./booted.js').BootedProgram} BootedProgram */

/** @type {(booted: BootedProgram, difference: BootDifference) => Format.BootChange} */
const changeOf = ({ session }, { place, recorded, replayed, object }) => ({
  where: place.describe(),
  recorded,
  replayed,
  digest: object && digestOf(session, [object]),
});

/** @type {(accepted: Format.BootChange, change: Format.BootChange, version: number) => boolean} */
function covers(accepted, change, version) {
  if (accepted.where === change.where && accepted.recorded === change.recorded && accepted.replayed === change.replayed)
    return accepted.digest === undefined || accepted.digest === change.digest;
  if (version > 1 || accepted.digest !== undefined) return false;
  // The release of version 1 had other words for an object, for its content and for the path to it.
  if (accepted.where.endsWith('.content'))
    return change.where.endsWith(` of ${accepted.where.slice(0, -'.content'.length)}`);
  const lastKey = (/** @type {string} */ where) => where.split(/[.[]/).at(-1);
  const isSameValue = accepted.replayed === change.replayed || change.digest !== undefined;
  return (
    lastKey(accepted.where) === lastKey(change.where) &&
    accepted.recorded.slice(-20) === change.recorded.slice(-20) &&
    isSameValue
  );
}

/**
 * Only before the first case. `changes` is what would have to be accepted, unless the boot did not come to its end.
 * @type {(booted: BootedProgram) => {findings: import('../compare/findings.js').Findings, changes: Format.BootChanges | null}}
 */
export function checkBoot(booted) {
  const { findings, deviations, isWhole } = booted.bootRun;
  if (!isWhole) return { findings, changes: null };
  const left = [...(booted.accepted?.data ?? [])];
  const { session, stored, program } = booted;
  const lost = lostNames({ session, stored, undeclared: program.undeclared });
  const objects = () => booted.heap.entries.map(({ object }) => object);
  lost.push(...booted.pairing.dropped.flatMap((dropped) => lostMethod(session, dropped, objects)));
  const data = [...lost, ...booted.pairing.differences].map((difference) => {
    const change = changeOf(booted, difference);
    const index = left.findIndex((accepted) => covers(accepted, change, booted.version));
    const { where, recorded, replayed } = change;
    if (index >= 0) left.splice(index, 1);
    else
      findings.differ({
        kind: difference.kind,
        where: `${where} after boot`,
        key: difference.place.key,
        recorded,
        replayed,
      });
    return change;
  });
  for (const { where, recorded, replayed } of left.filter(
    (gone) => !data.some((change) => change.where === gone.where),
  ))
    findings.differ({
      kind: 'primitive',
      where: `${where} after boot, as it was accepted`,
      recorded: replayed,
      replayed: recorded,
    });
  return { findings, changes: booted.bootRun.isGuessing ? null : { effects: deviations, data } };
}
