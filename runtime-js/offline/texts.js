// What `toString` says of a function. Libraries put such text in cache keys, and a formatter must not fail their cases.

/** Longer texts are read to be parsed, not to be kept. */
const LONGEST = 2000;
const LITERAL_OR_LAYOUT = /((["'`])(?:\\[^]|(?!\2)[^\\])*\2)|\/\*[^]*?\*\/|\/\/.*|\s+/g;

/** @type {(text: string) => string} */
const withoutLayout = (text) => text.replace(LITERAL_OR_LAYOUT, '$1');

/**
 * The recorded text, where today's differs only in spaces and comments. A state replay does not come here, so an app
 * that shows such a difference still fails.
 * @type {(session: import('./session.js').Session, fn: import('./program.js').Fn) => string}
 */
export function recordedText({ tape: { texts }, turns: { learning }, tolerance }, fn) {
  const text = fn.file.source(fn);
  if (fn.id === null || text.length > 2 * LONGEST) return text;
  if (learning && text.length <= LONGEST) Object.defineProperty(texts, fn.id, { value: text, enumerable: true });
  const recorded = Object.hasOwn(texts, fn.id) ? texts[fn.id] : text;
  if (recorded === text || withoutLayout(recorded) !== withoutLayout(text)) return text;
  tolerance.lenient('function-layout');
  return recorded;
}
