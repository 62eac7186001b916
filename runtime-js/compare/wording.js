// The messages of errors that the engine makes, which an app may pass on as data. Some quote the code, as in
// `cart.add is not a function`, and so in hooked code they quote the hooks.

import { isObject } from '../value/builtins.js';

/** The messages that engines give their errors. They change with the engine's version, and with the names in the code. */
export const ENGINE_WORDING =
  /is not (a function|a constructor|iterable|defined|valid JSON)|^Cannot (read|set) propert|^Cannot (read|write) private|^Receiver must be|^Cannot (destructure|access|assign to|convert|use 'in')|^Maximum call stack|in JSON at|^Unexpected (token|end)|^Invalid (array length|regular expression)/;
/** A line of a stack trace, which has the paths and the lines of today's files. */
const FRAME = /\n {4}at [^\n]*/g;
const HOOK = /\$\$(?:tp|m|\d+)\./;
/** A global, and a global as a callee. */
const GLOBAL = /\(0 , \$\$(?:tp|\d+)\.[sqz]\.([^\s()]+)\)|\$\$(?:tp|\d+)\.[sqz]\./g;
/** A variable whose use is noted. */
const VARIABLE = /\(\$\$\d+\.v\(\.\.\.\) , ([^\s()]+)\)/g;
/** V8 cannot tell which of the two is so of a call, and a hook is always a function. */
const NOT_ITERABLE = /(\$\$(?:tp|m|\d+)\.\w+) is not a function or its return value is not/g;
/** A call of a hook, which hides the expression in it. */
const HIDDEN = /\$\$(?:tp|m|\d+)\.\w+\(\.\.\.\)/;
/** An expression as V8 prints it, which has spaces only in brackets. */
const EXPRESSION = /^(?:[^\s()"]|\((?:[^()"]|\([^()"]*\))*\))+$/;

/** @type {(text: string) => string[]} The text without hooks, cut at each expression that one hides. */
const partsOf = (text) =>
  text.replace(GLOBAL, '$1').replace(VARIABLE, '$1').replace(NOT_ITERABLE, '$1(...) is not').split(HIDDEN);

/** @type {(text: string, parts: string[]) => boolean} Whether the text is these parts with expressions between. */
function fits(text, [first, ...rest]) {
  let end = text.startsWith(first) ? first.length : -1;
  for (const [index, part] of rest.entries()) {
    const start = index === rest.length - 1 ? text.length - part.length : text.indexOf(part, end + 1);
    if (end < 0 || start < 0 || !text.startsWith(part, start) || !EXPRESSION.test(text.slice(end, start))) return false;
    end = start + part.length;
  }
  return end === text.length;
}

/** @type {(recorded: unknown, replayed: unknown) => boolean} Whether two texts differ only where one quotes a hook. */
export function sameButForHooks(recorded, replayed) {
  if (typeof recorded !== 'string' || typeof replayed !== 'string') return false;
  if (!HOOK.test(recorded) && !HOOK.test(replayed)) return false;
  const [a, b] = [partsOf(recorded), partsOf(replayed)];
  return fits(a.join('…'), b) || fits(b.join('…'), a);
}

/** @type {(recorded: unknown, replayed: unknown) => boolean} Whether two texts differ only in the frames of a stack trace. */
export function sameButForStack(recorded, replayed) {
  if (typeof recorded !== 'string' || typeof replayed !== 'string') return false;
  const [a, b] = [recorded, replayed].map((text) => text.replace(FRAME, ''));
  return a !== recorded && b !== replayed && (a === b || sameButForHooks(a, b));
}

/** @type {(text: string) => string} For a hash, which must be the same whichever hooks the code has. */
export const withoutEngineText = (text) => (ENGINE_WORDING.test(text) ? '' : text.replace(FRAME, ''));

/** @type {(text: string) => string} */
export const plainWording = (text) => (HOOK.test(text) ? partsOf(text).join('(…)') : text);

/** @type {(error: unknown) => string} */
export function describeThrown(error) {
  if (!isObject(error)) return String(error);
  const stack = Reflect.getOwnPropertyDescriptor(error, 'stack')?.value;
  if (typeof stack !== 'string') return 'an object';
  // Columns are those of the hooked code; lines are the user's.
  const place = stack.match(/^\s+at (?:.*\()?(?!file:|node:)([^()]+:\d+):\d+\)?$/m);
  return plainWording(
    `${Reflect.get(error, 'name')}: ${Reflect.get(error, 'message')}${place ? ` (${place[1]})` : ''}`,
  );
}

/** @type {(value: [tag: 'u' | 'n' | 'i' | 's', text?: string]) => string} One that JSON has no form for. */
export const showPrimitive = ([tag, text]) =>
  ({ u: 'undefined', n: `${text}`, i: `${text}n`, s: `Symbol(${text})` })[tag];
