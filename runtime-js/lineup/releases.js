// What the recorded code gave back to the host, today's must give back too. No scene shows a leak.

import { effectOf } from '../offline/deviations.js';

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {{at: number, name: string}} Call */
/** @typedef {(versions: import('./versions.js').Versions, sides: Side[], calls: Call[][]) => Finding[]} Rule */

/**
 * @typedef {object} Resource
 * @property {string} where
 * @property {RegExp} take Of `Interface.member`.
 * @property {RegExp} release
 * @property {boolean} isCounted Otherwise one release may stand for any number of takes.
 */

/** @type {Resource[]} */
const RESOURCES = [
  { where: 'object URLs that are revoked', take: /\.createObjectURL$/, release: /\.revokeObjectURL$/, isCounted: true },
  {
    where: 'observers that are stopped',
    take: /Observer\.observe$/,
    release: /Observer\.(?:disconnect|unobserve)$/,
    isCounted: false,
  },
  { where: 'databases that are closed', take: /^IDBFactory\.open$/, release: /^IDBDatabase\.close$/, isCounted: true },
];

const ABORTS = /^(?:XMLHttpRequest|AbortController)\.abort$/;
const MAY_CONCERN = /^"call",\d+,"(?:(?:create|revoke)ObjectURL|observe|unobserve|disconnect|open|close|abort)",/;

/** @type {(side: Side) => Call[]} */
function callsOf({ session: { tape } }) {
  return tape.steps.flatMap(({ do: text }, at) => {
    if (!text || !MAY_CONCERN.test(text)) return [];
    const effect = effectOf(tape, at, text);
    return { at, name: `${effect.interface}.${effect.member}` };
  });
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[]) => Finding[]} */
export function compareReleases(versions, sides) {
  const calls = sides.map(callsOf);
  return [...fewerReleases(versions, sides, calls), ...lostAbort(versions, sides, calls)];
}

/** @type {Rule} */
function fewerReleases(versions, sides, calls) {
  return RESOURCES.flatMap(({ where, take, release, isCounted }) => {
    const takes = calls.map((all) => all.filter(({ name }) => take.test(name)));
    const releases = calls.map((all) => all.filter(({ name }) => release.test(name)));
    const [was, is] = releases.map(({ length }) => length);
    const isFewer = isCounted ? is < was && takes[0].length === takes[1].length : is === 0 && was > 0;
    if (!isFewer || takes[1].length === 0) return [];
    const { at } = releases[0][is];
    const maker = sides[0].makers.get(at);
    if (versions.isLoose(maker?.fn)) return [];
    return { side: 0, at, fn: versions.todayOf(maker?.author), where, recorded: `${was}`, replayed: `${is}` };
  });
}

/** @type {Rule} A request that is over needs no `abort`, so today's code only has to be able to. */
function lostAbort(versions, [recorded, today], calls) {
  const [was, is] = calls.map((all) => all.find(({ name }) => ABORTS.test(name)));
  const author = was && recorded.makers.get(was.at)?.author;
  if (!author || is) return [];
  const sends = recorded.session.tape.steps.some((step) => /^"call",\d+,"(?:send|fetch)",/.test(`${step.do}`));
  const own = today.session.program.functions.filter((fn) => !versions.libraryOf(fn));
  if (!sends || own.some((fn) => /\.abort\b/.test(fn.file.source(fn)))) return [];
  const where = 'a request that is no longer wanted';
  return [
    { side: 0, at: was.at, fn: versions.todayOf(author), where, recorded: 'it is aborted', replayed: 'it goes on' },
  ];
}
