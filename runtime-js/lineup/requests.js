// Scenes hold what a request says. This compares how it is made: with cookies, with a way to end it, to outlive its
// page, and only once the write before it has been answered.

import { fieldsOf, parseExchange } from '../compare/effects.js';
import { hostId } from '../offline/standards.js';

/** @typedef {import('./side.js').Side} Side */

/**
 * @typedef {object} Request
 * @property {number} at
 * @property {string} method
 * @property {string} url
 * @property {string} credentials As `fetch` has them.
 * @property {boolean} outlives
 * @property {boolean} hasSignal Or it is an `XMLHttpRequest` that is aborted.
 * @property {boolean} isXhr Its `abort` needs nothing beforehand.
 * @property {string[]} options Those of `fetch` that no scene shows, where they are not the default.
 * @property {number} limit In milliseconds, or 0.
 * @property {number} answered Where on the tape, or Infinity.
 */

/** @type {Record<string, string>} */
const DEFAULTS = { cache: 'default', integrity: '', redirect: 'follow', referrer: 'about:client', referrerPolicy: '' };
const HANDLES = ['XMLHttpRequest', 'AbortController'];
const SENDS = /^"call",\d+,"(?:fetch|send|sendBeacon)",/;

/** @type {(tape: Format.Tape, at: number, test: (step: Format.Step) => boolean) => number} The next turn from the host's own queue. */
function nextTurn({ steps }, at, test) {
  for (let next = at + 1; next < steps.length; next++)
    if (steps[next].turn && steps[next].in === undefined && test(steps[next])) return next;
  return Infinity;
}

/** @type {(tape: Format.Tape, at: number, head: string) => Format.Outgoing[]} The arguments of the last such effect before. */
function lastArguments({ steps }, at, head) {
  const text = steps.findLast((step, index) => index < at && step.do?.startsWith(head))?.do;
  return (text && parseExchange(text)[3]) || [];
}

/** @type {(tape: Format.Tape, at: number, xhr: number) => Request} */
function ofXhr(tape, at, xhr) {
  const [method, url, isAsync = true] = lastArguments(tape, at, `"call",${xhr},"open",`);
  const abort = `"call",${xhr},"abort",`;
  const setting = (/** @type {string} */ key) => lastArguments(tape, at, `"set",${xhr},"${key}",`)[0];
  return {
    ...{ at, method: `${method}`, url: `${url}`, outlives: false, isXhr: true, options: [] },
    credentials: setting('withCredentials') === true ? 'include' : 'same-origin',
    hasSignal: tape.steps.some((step, index) => index > at && step.do?.startsWith(abort)),
    limit: Number(setting('timeout')) || 0,
    answered: isAsync ? nextTurn(tape, at, (step) => hostId(step.with?.[1]) === xhr) : at,
  };
}

/** @type {(tape: Format.Tape, head: RegExp, host: number | undefined) => Format.Outgoing[] | undefined} The arguments of the effect that made a host object. */
function madeWith({ steps }, head, host) {
  const text = steps.find((step) => head.test(`${step.do}`) && hostId(step.got) === host)?.do;
  return text ? (parseExchange(text)[3] ?? []) : undefined;
}

/** @type {(tape: Format.Tape, signal: number | undefined) => number} That of `AbortSignal.timeout`, or 0. */
function limitOf(tape, signal) {
  const args = signal && madeWith(tape, /^"call",\d+,"timeout",/, signal);
  return args ? Number(args[0]) : 0;
}

/** @type {(tape: Format.Tape, at: number, args: Format.Outgoing[]) => Request} */
function ofFetch(tape, at, [input, init]) {
  const [url, own] = madeWith(tape, /^"new",\d+,"Request"/, hostId(input)) ?? [input];
  const fields = { ...fieldsOf(own), ...fieldsOf(init) };
  const { method = 'GET', credentials, keepalive, signal } = fields;
  const set = Object.keys(DEFAULTS).filter((key) => typeof fields[key] === 'string' && fields[key] !== DEFAULTS[key]);
  const promise = Object(tape.steps[at].got)[1];
  return {
    ...{ at, method: `${method}`, url: `${url}`, isXhr: false },
    options: set.map((key) => `${key}: ${fields[key]}`),
    limit: limitOf(tape, hostId(signal)),
    credentials: typeof credentials === 'string' ? credentials : 'same-origin',
    outlives: keepalive === true,
    hasSignal: hostId(signal) !== undefined,
    answered: nextTurn(tape, at, (step) => step.turn === 'settle' && step.with?.[0] === promise),
  };
}

/** @type {(side: Side, step: number) => Request[]} */
const requestsOf = (side, step) => requestsIn(side.session.tape, side.rangeOf(step));

/** @type {(tape: Format.Tape, range: number[]) => Request[]} */
function requestsIn(tape, [start, end]) {
  return tape.steps.slice(start, end).flatMap(({ do: text }, index) => {
    if (!text || !SENDS.test(text)) return [];
    const [, target, key, args = []] = parseExchange(text);
    if (key === 'send') return tape.hosts[target][2] === 'XMLHttpRequest' ? ofXhr(tape, start + index, target) : [];
    if (key === 'fetch') return ofFetch(tape, start + index, args);
    return {
      ...ofFetch(tape, start + index, args.slice(0, 1)),
      method: 'POST',
      credentials: 'include',
      outlives: true,
    };
  });
}

/** @type {(side: Side, handle: object) => boolean} Whether it is there to abort a request, and none is under way. */
export function isSpentRequest({ session: { tape, port, membrane } }, handle) {
  if (!HANDLES.includes(`${membrane.hostOf(handle)?.name}`)) return false;
  const now = port.cursor.epoch;
  const endsListeners = tape.steps.some(({ do: text }) => /"addEventListener".*"signal"/.test(`${text}`));
  const isOver = (/** @type {Request} */ { answered }) => answered < now;
  return !endsListeners && requestsIn(tape, [0, now]).every(isOver);
}

/** @type {(side: Side, delay: number) => boolean} */
const setsTimer = ({ session }, delay) =>
  session.tape.steps.some(({ do: text }) => text?.startsWith('"call",0,"setTimeout",') && text.endsWith(`,${delay}]`));

/** @type {(sides: Side[], was: Request, is: Request) => string[] | undefined} In the words of both sides. */
function otherWay([{ session }, today], was, is) {
  const isForeign = /^(?:https?:)?\/\//.test(was.url) && !was.url.startsWith(session.tape.origin);
  const hasCookies = [was, is].map(({ credentials }) =>
    isForeign ? credentials === 'include' : credentials !== 'omit',
  );
  if (hasCookies[0] !== hasCookies[1]) return hasCookies.map((has) => (has ? 'with cookies' : 'with no cookies'));
  const options = [was, is].map((request) => request.options.join(', ') || 'the default options');
  if (options[0] !== options[1]) return options;
  if (is.isXhr && was.answered === was.at && is.answered > is.at) return ['it is synchronous', 'it is not'];
  if (was.outlives && !is.outlives) return ['it outlives the page', 'it ends with the page'];
  if (was.hasSignal && !is.hasSignal && !is.isXhr) return ['it can be aborted', 'it has no signal'];
  const hasLimit = is.limit === was.limit || (is.limit === 0 && is.hasSignal) || setsTimer(today, was.limit);
  if (was.limit > 0 && !hasLimit) return [was, is].map(({ limit }) => (limit ? `a limit of ${limit} ms` : 'no limit'));
  return undefined;
}

/** @type {(versions: import('./versions.js').Versions, sides: Side[], step: number) => import('./effects.js').Finding[]} */
export function compareRequests(versions, sides, step) {
  const [recorded, today] = sides.map((side) => requestsOf(side, step));
  // Scenes tell of requests that come or go.
  if (recorded.length !== today.length) return [];
  return recorded.flatMap((was, index) => {
    const [is, write] = [today[index], recorded[index - 1]];
    const waited = write && !/^(?:get|head)$/i.test(write.method) && write.answered < was.at;
    const races = waited && today[index - 1].answered > is.at;
    const words = races ? [`after the answer to ${write.url}`, 'without waiting for it'] : otherWay(sides, was, is);
    if (!words) return [];
    const fn = versions.todayOf(sides[1].makers.get(is.at)?.author);
    return { side: 1, at: is.at, fn, where: `the request for ${was.url}`, recorded: words[0], replayed: words[1] };
  });
}

/** @type {(sides: Side[], step: number) => number[] | undefined} Where each side gets the step's first answer, if both wait for as many. */
export function firstAnswers(sides, step) {
  const [recorded, today] = sides.map((side) => {
    const requests = requestsOf(side, step);
    const at = Math.min(...requests.map(({ answered }) => answered));
    const isAtRest = at >= side.session.tape.boot && at < side.rangeOf(step)[1] && !!side.session.tape.steps[at].turn;
    return isAtRest ? { at, waiting: requests.filter((request) => request.at < at).length } : undefined;
  });
  return recorded && today && recorded.waiting === today.waiting ? [recorded.at, today.at] : undefined;
}
