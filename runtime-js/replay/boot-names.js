// Names that are gone after today's boot, and that code which no state runs still needs.

import { Place } from '../compare/place.js';
import { indexIn } from '../value/encode.js';

/** @typedef {import('./boot-pairing.js').BootDifference} BootDifference */
/** @typedef {import('./booted.js').BootedProgram} BootedProgram */

/** @type {(booted: BootedProgram, name: string) => boolean} */
function isMissing({ session: { realm, shared, membrane, port } }, name) {
  const isOfApp = Object.hasOwn(realm.global, name) || shared.isLexical(name);
  return !isOfApp && !membrane.local.has(name) && port.lacks(membrane.window, name);
}

/** @type {(booted: BootedProgram, value: Format.Value) => boolean} Whether it is a helper or a library, and today's code has none of it. */
function hasGoneWithItsCode({ stored: { nodes }, program }, value) {
  const members = Object.values(nodes[indexIn(value, 'b')]?.props ?? {});
  const ids = [value, ...members].flatMap((each) => nodes[indexIn(each, 'b')]?.id ?? []);
  // A few functions of a library may look like new ones of the app's.
  return ids.length > 0 && ids.filter((id) => program.functionById.has(id)).length * 2 < ids.length;
}

/** @type {(where: string, recorded: string, replayed: string) => BootDifference} */
const lostName = (where, recorded, replayed) => ({
  kind: 'lost-name',
  place: Place.root(where),
  recorded,
  replayed,
  spot: '',
});

/** @type {(booted: BootedProgram) => BootDifference[]} */
export function lostNames(booted) {
  const { stored, program, session } = booted;
  const variables = program.lost.variables.filter(([name]) => isMissing(booted, name));
  const exports = (program.lost.hasEditedHandlers ? [] : (stored.exports ?? [])).filter(
    (name) =>
      !Object.hasOwn(session.realm.global, name) && !hasGoneWithItsCode(booted, stored.globals[`window.${name}`]),
  );
  return [
    ...variables.map(([name, user]) => lostName(`${name}, which ${user} uses,`, 'a variable', '(not declared)')),
    ...exports.map((name) => lostName(`window.${name}, which only other code reads,`, 'a global', '(absent)')),
  ];
}
