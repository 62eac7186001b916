// Effects and questions in words.

import { clip } from './findings.js';
import { plainWording, showPrimitive } from './wording.js';

/**
 * An exchange whose text may end in what a deviation found in its details.
 * @typedef {[Format.Exchange[0], number, string, Format.Outgoing[]?, ...(number | Note)[]]} ParsedExchange
 * @typedef {[Format.Detail[0], string]} Note
 */

/** @type {(text: string) => ParsedExchange} */
export const parseExchange = (text) => JSON.parse(`[${text}]`);

/** @type {(tape: Pick<Format.Tape, 'hosts'>, id: number) => string} */
export function hostName(tape, id) {
  if (id === 0) return 'window';
  const [kind, , name] = tape.hosts[id] ?? ['object', null, 'host'];
  return kind === 'function' || name === 'console' ? name : `${name}#${id}`;
}

/** @type {(tape: Format.Tape, id: number) => boolean} Whether it belongs to another frame's script. */
export const isSharedHost = (tape, id) => !!tape.roles?.[id]?.includes('shared');

/** @type {(tape: Format.Tape, value: Format.Outgoing, most: number) => string} */
function show(tape, value, most) {
  if (typeof value === 'string') return JSON.stringify(clip(plainWording(value), most));
  if (!Array.isArray(value)) return `${value}`;
  const parts = /** @type {Format.Outgoing[]} */ (value.slice(1)).map((part) => show(tape, part, most));
  switch (value[0]) {
    case 'u':
    case 'n':
    case 'i':
    case 's':
      return showPrimitive(/** @type {Parameters<typeof showPrimitive>[0]} */ (value));
    case 'h':
      return hostName(tape, value[1]) + (parts.length > 1 ? ` (content ${parts.slice(1).join(' ')})` : '');
    case 'f':
      return 'function';
    case 'x':
      return 'object';
    case 'e':
      return `${value[1]}(${value[2] === null ? '' : parts[1]})`;
    case 'a':
      return `[${parts.join(', ')}]`;
    case 'o':
      return `{ ${parts.flatMap((part, index) => (index % 2 ? `${value[index]}: ${part}` : [])).join(', ')} }`;
    default:
      return `${value[0]}(${parts.join(', ')})`;
  }
}

/** @type {(extra: number | Note, most: number) => string} */
function showExtra(extra, most) {
  if (typeof extra === 'number') return ` with the listener of step ${extra}`;
  const [tag, text] = extra;
  if (tag === 'message') return ` with the message ${JSON.stringify(clip(plainWording(text), most))}`;
  return tag === 'function' ? ` with ${text}` : ` with the content ${text}`;
}

/** @type {(tape: Format.Tape, text: string, most?: number) => string} */
export function describeExchange(tape, text, most = 80) {
  const [operation, target, key, args = [], ...extras] = parseExchange(text);
  const words = args.map((value) => show(tape, value, most));
  // Another frame's function has its receiver among its arguments.
  const isShared = operation === 'call' && isSharedHost(tape, target);
  const member = `${isShared ? words.shift() : hostName(tape, target)}.${key}`;
  const list = words.join(', ');
  /** @type {Partial<Record<Format.Exchange[0], string>>} */
  const forms = {
    get: member,
    set: `${member} = ${list}`,
    call: `${member}(${list})`,
    new: `new ${key}(${list})`,
    layout: 'a read that forces layout',
    throw: `an uncaught ${list}`,
    reject: `unhandled rejections: ${list}`,
    return: `returning ${list} to the host`,
    share: `giving ${list} to another frame`,
    snapshot: `the snapshot ${clip(`${args[0]}`, most)}`,
    waitUntil: `waitUntil is ${args[0]}`,
    import: 'import()',
  };
  return (forms[operation] ?? `${operation} ${member}`) + extras.map((extra) => showExtra(extra, most)).join('');
}

/** @type {(value: Format.Outgoing | undefined) => Record<string, Format.Outgoing | undefined>} Empty unless it is a plain object. */
export function fieldsOf(value) {
  const parts = Array.isArray(value) && value[0] === 'o' ? value.slice(1) : [];
  return Object.fromEntries(parts.flatMap((part, index) => (index % 2 ? [[parts[index - 1], part]] : [])));
}

/** @type {(value: Format.Outgoing) => [string, Format.Outgoing | undefined][]} */
export const sortedFieldsOf = (value) => Object.entries(fieldsOf(value)).sort(([a], [b]) => (a < b ? -1 : 1));

/** @type {(tape: Format.Tape, value: Format.Outgoing) => string} Alike on two tapes, and for any order of keys. */
export function steadyWords(tape, value) {
  const fields = sortedFieldsOf(value);
  if (fields.length === 0) return show(tape, value, Infinity).replace(/("(?:[^"\\]|\\.)*")|(?<=\w)#\d+/g, '$1');
  return `{ ${fields.map(([key, field = null]) => `${key}: ${steadyWords(tape, field)}`).join(', ')} }`;
}
