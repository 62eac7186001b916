// Effects and questions in words.

import { plainWording } from './wording.js';

/** @type {(text: string, most: number) => string} */
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** @type {(tape: import('../offline/tape.js').Tape, id: number) => string} */
export function hostName(tape, id) {
  if (id === 0) return 'window';
  const [kind, , name] = tape.hosts[id] ?? ['object', null, 'host'];
  return kind === 'function' || name === 'console' ? name : `${name}#${id}`;
}

/** @type {(tape: import('../offline/tape.js').Tape, value: any, most: number) => string} */
function show(tape, value, most) {
  if (!Array.isArray(value))
    return typeof value === 'string' ? JSON.stringify(clip(plainWording(value), most)) : `${value}`;
  const [tag, ...parts] = value;
  const each = () => parts.map((part) => show(tape, part, most));
  /** @type {Record<string, () => string>} */
  const forms = {
    u: () => 'undefined',
    n: () => parts[0],
    i: () => `${parts[0]}n`,
    s: () => `Symbol(${parts[0]})`,
    h: () => hostName(tape, parts[0]) + (parts.length > 1 ? ` (content ${parts[1]})` : ''),
    f: () => 'function',
    x: () => 'object',
    e: () => `${parts[0]}(${parts[1] === null ? '' : each()[1]})`,
    a: () => `[${each().join(', ')}]`,
    o: () =>
      `{ ${each()
        .map((part, index) => (index % 2 ? `${part}, ` : `${parts[index]}: `))
        .join('')
        .slice(0, -2)} }`,
  };
  return Object.hasOwn(forms, tag) ? forms[tag]() : `${tag}(${each().join(', ')})`;
}

/** @type {(tape: import('../offline/tape.js').Tape, text: string, most?: number) => string} */
export function describeExchange(tape, text, most = 80) {
  const [operation, target, key, args = [], first] = JSON.parse(`[${text}]`);
  const list = args.map((/** @type {any} */ value) => show(tape, value, most)).join(', ');
  const member = `${hostName(tape, target)}.${key}`;
  /** @type {Record<string, string>} */
  const forms = {
    get: member,
    set: `${member} = ${list}`,
    call: `${member}(${list})${first === undefined ? '' : ` with the listener of step ${first}`}`,
    new: `new ${key}(${list})`,
    throw: `an uncaught ${list}`,
    reject: `unhandled rejections: ${list}`,
    return: `returning ${list} to the host`,
    snapshot: `the snapshot ${clip(`${args[0]}`, most)}`,
    waitUntil: `waitUntil is ${args[0]}`,
    import: 'import()',
  };
  return forms[operation] ?? `${operation} ${member}`;
}

/** @type {(recorded: string, replayed: string) => [string, string]} Long texts, cut to where they part. */
export function aroundDifference(recorded, replayed) {
  let at = 0;
  while (at < recorded.length && recorded[at] === replayed[at]) at++;
  const cut = (/** @type {string} */ text) =>
    clip(at > 120 ? `${text.slice(0, 50)} … ${text.slice(at - 50)}` : text, 220);
  return [cut(recorded), cut(replayed)];
}

/** @type {(where: string, recorded: string, replayed: string) => import('../offline/monitor.js').Finding} */
export function difference(where, recorded, replayed) {
  [recorded, replayed] = aroundDifference(recorded, replayed);
  return {
    verdict: 'failed',
    message: `${where}: recorded ${recorded}, replayed ${replayed}`,
    difference: { where, recorded, replayed },
  };
}

/** @type {(tape: import('../offline/tape.js').Tape, deviation: import('../offline/cursor.js').Deviation) => import('../offline/monitor.js').Finding} */
export function deviationFinding(tape, { at, recorded, replayed }) {
  const side = (/** @type {string | null} */ text) =>
    text === null ? 'no further effect' : describeExchange(tape, text, Infinity);
  return difference(`the effect on the host at step ${at}`, side(recorded), side(replayed));
}
