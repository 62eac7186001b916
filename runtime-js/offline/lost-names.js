// Names that are gone after today's boot, and that code which no state runs still needs.

import { Place } from '../compare/place.js';
import { entryOf, indexIn, tagOf } from '../value/encode.js';
import { faultOf } from './exports.js';
import { useOfDropped } from './lost-methods.js';
import { isAssigned, isCallback, isInCodeText, mentionsOf } from './mentions.js';

/** @typedef {{kind: 'lost-name', place: Place, recorded: string, replayed: string, spot: string, object?: undefined}} LostName */
/** @typedef {{session: import('./session.js').Session, stored: Format.StoredBoot, undeclared: Format.Undeclared}} Boot Today's, with the recorded one. */

/** The id of a global is this and its name. */
const GLOBAL = 'window.';
/** @type {Record<Format.Hazard, string>} */
const HAZARDS = {
  undeclared: '(not declared)',
  constant: '(a constant, which is assigned to)',
  early: '(used before its declaration)',
  receiver: '(that of the top level, in an arrow function)',
};
const FEWEST_IN_A_LIBRARY = 3;
const OF_WINDOW = /\b(?:window|globalThis|self)\.$/;
const NAMES_ELEMENT = /\b(?:id|name)(?:=\\?['"]?| = ['"])$/;
/** What follows a value that must be there. */
const USED = /^[.([]/;
/** Captures the name for this window or for another frame's, outside a comment. */
const OF_FRAME = /^(?!.*\/\/|\s*\/?\*).*(?<![\w$.])(window|globalThis|parent|top|opener)\.$/;

/** @type {(boot: Boot, name: string) => boolean} */
const isOfApp = ({ session: { realm, shared } }, name) => Object.hasOwn(realm.global, name) || shared.isLexical(name);

/** @type {(boot: Pick<Boot, 'session'>, name: string) => boolean} */
const isOfHost = ({ session: { membrane, port } }, name) =>
  membrane.local.has(name) || !port.lacks(membrane.window, name);

/** @type {(boot: Boot, name: string) => boolean} */
const wasGlobal = ({ stored: { globals } }, name) =>
  Object.hasOwn(globals, GLOBAL + name) && tagOf(globals[GLOBAL + name]) !== 'u';

/**
 * Whether code asks `window` for it, or may put it there after the boot. A library has names of its own for `window`,
 * and an element is there by its id.
 * @type {(boot: Pick<Boot, 'session'>, name: string, mayBeForeign: boolean) => boolean}
 */
function mayComeLater(boot, name, mayBeForeign) {
  return mentionsOf(boot.session.program, name).some((mention) => {
    const { file, before, after } = mention;
    if (OF_WINDOW.test(before)) return !USED.test(after);
    if (mayBeForeign && NAMES_ELEMENT.test(before)) return true;
    return before.endsWith('.') && isAssigned(mention) && (mayBeForeign || !boot.session.hasLoaded(file));
  });
}

/** @type {(boot: Boot, id: string | null) => boolean} Whether a variable held data, or a function that is still there. It was then no alias or polyfill of the host's global. */
function wasOwn({ stored: { globals, nodes }, session }, id) {
  if (!id) return false;
  const held = [globals, ...nodes.map(({ vars }) => vars)]
    .map((vars) => entryOf(vars, id))
    .find((it) => it !== undefined);
  if (held === undefined) return false;
  const isPrimitive = (/** @type {Format.Value} */ value) => !['b', 'h', 'l'].includes(`${tagOf(value)}`);
  const node = nodes[indexIn(held, 'b')];
  if (node?.id) return session.program.functionById.has(node.id);
  // Data under a global's name was in the host's global then too.
  if (id.startsWith(GLOBAL)) return false;
  if (!node) return isPrimitive(held);
  return node.kind ? node.kind === 'array' : Object.values(node.props ?? {}).every(isPrimitive);
}

/** @type {(boot: Boot, home: Format.Home) => boolean} Whether it runs on this page, now or later. A source that the browser got as part of a bundle does. */
function isAtHome({ session }, home) {
  if ('page' in home) return home.page === session.tape.page;
  const file = session.program.files.find(({ entry }) => entry.name === home.file);
  if (!file || session.hasLoaded(file.index)) return true;
  const isImporter = (/** @type {typeof file} */ { index, entry }) =>
    session.hasLoaded(index) && Object.values(entry.lazy).includes(file.index);
  const runsLater = session.tape.steps.some((step) => step.turn === 'script' && step.with?.[0] === file.entry.key);
  return runsLater || session.program.files.some(isImporter);
}

/** @type {(boot: Boot, name: Format.UndeclaredName) => boolean} */
function isLost(boot, { name, home, was, variable }) {
  if (isOfApp(boot, name)) return false;
  if (was === 'renamed') return true;
  const isHere = isAtHome(boot, home);
  if (was === 'undeclared' && !(isHere && wasGlobal(boot, name))) return false;
  if (was === 'unneeded' && !isHere) return false;
  if (isOfHost(boot, name)) return was === 'variable' && isHere && wasOwn(boot, variable);
  return !mayComeLater(boot, name, was === 'parameter' || was === 'unneeded' || !isHere);
}

/** @type {(boot: Pick<Boot, 'session'>, name: string) => boolean} Whether code counts on it, as `window.name.part`, `parent.name()` and `'<a onclick="name()">'` do. */
function isCountedOn(boot, name) {
  const { program } = boot.session;
  const mentions = mentionsOf(program, name).filter(({ before }) => {
    const frame = OF_FRAME.exec(`${before.split('\n').at(-1)}`)?.[1];
    return frame && program.freeNames.has(frame);
  });
  const isUsed = mentions.length > 0 && mentions.every(({ after }) => USED.test(after));
  // A handler or a timer's text also sees a global `let` or `const`.
  const isInText = !boot.session.shared.isLexical(name) && mentionsOf(program, name).some(isInCodeText);
  const isNeeded = isUsed || isInText || mentionsOf(program, name).some(isCallback);
  return isNeeded && !isOfHost(boot, name) && !mayComeLater(boot, name, false);
}

/** @type {(boot: Boot, name: string) => boolean} Whether only other code could have read it, and still might. */
function isExport({ stored: { exports = [], globals, nodes }, session: { program }, undeclared }, name) {
  if (!exports.includes(name) || undeclared.hasEditedHandlers) return false;
  const value = globals[GLOBAL + name];
  const members = Object.values(nodes[indexIn(value, 'b')]?.props ?? {});
  const ids = [value, ...members].flatMap((each) => nodes[indexIn(each, 'b')]?.id ?? []);
  // A few functions of a library that is gone may look like new ones of the app's.
  const left = ids.filter((id) => program.functionById.has(id));
  return ids.length < FEWEST_IN_A_LIBRARY || left.length * 2 >= ids.length;
}

/** @type {(where: string, recorded: string, replayed: string) => LostName} */
const lostName = (where, recorded, replayed) => ({
  kind: 'lost-name',
  place: Place.root(where),
  recorded,
  replayed,
  spot: '',
});

/** @type {(use: {name: string, users: string}, recorded: string, hazard: Format.Hazard) => LostName} */
const ofUse = ({ name, users }, recorded, hazard) =>
  lostName(`${name}, as used by ${users},`, recorded, HAZARDS[hazard]);

/** @type {(session: Boot['session'], name: string, isForOthers: boolean) => LostName[]} For a global that today's code does not make. None if nothing needs it. */
export function lostGlobal(session, name, isForOthers) {
  const use = isCountedOn({ session }, name) ? 'the app' : isForOthers && 'only other code';
  return use ? [lostName(`${GLOBAL}${name}, which ${use} reads,`, 'a global', '(absent)')] : [];
}

/** @type {(session: Boot['session'], dropped: import('./lost-methods.js').Dropped, objects: () => object[]) => (LostName & {use: string})[]} None if nothing needs it. */
export function lostMethod(session, dropped, objects) {
  const use = useOfDropped(session, dropped, objects);
  const today = dropped.isGetter ? 'a getter' : '(absent)';
  return use ? [{ ...lostName(`${use}, which the app still uses,`, 'a method', today), use }] : [];
}

/** @type {(boot: Boot) => LostName[]} The functions that a global held for other code, where that global is still there. */
function lostOffers(boot) {
  const { stored, session } = boot;
  return (stored.offers ?? []).flatMap(([name, key]) => {
    const fault = Object.hasOwn(session.realm.global, name) && faultOf(session, name, key);
    if (!fault || !isExport(boot, name)) return [];
    return lostName(`${GLOBAL}${name}.${key}, which only other code calls,`, 'a function', fault);
  });
}

/** @type {(boot: Boot) => LostName[]} */
export function lostNames(boot) {
  const { stored, session, undeclared } = boot;
  const variables = undeclared.names.filter((name) => isLost(boot, name));
  const globals = Object.keys(stored.globals).flatMap((id) => (id.startsWith(GLOBAL) ? id.slice(GLOBAL.length) : []));
  const gone = globals.filter((name) => wasGlobal(boot, name) && !Object.hasOwn(session.realm.global, name));
  return [
    ...variables.map((it) => ofUse(it, it.was === 'unneeded' ? 'no such use' : 'a variable', 'undeclared')),
    ...undeclared.misused.map((it) => ofUse(it, 'no such use', it.hazard)),
    ...gone.flatMap((name) => lostGlobal(session, name, isExport(boot, name))),
    ...lostOffers(boot),
  ];
}
