// Writes what a test evaluates in the page as one expression.

/** @param {import('./call.js').Call} call */
export async function codeOf(call) {
  const { expression, isFunction, arg, selector } = call.params;
  if (call.object._type === 'JSHandle') throw new Error('it evaluates code on a handle');
  if (call.frame.parentFrame()) throw new Error('it evaluates code in a frame');
  if (!isFunction) return expression;
  const args = arg.value.v === 'undefined' ? [] : [literal(arg.value)];
  if (selector || call.object._type === 'ElementHandle') {
    const element = (await call.target()).selector;
    if (/^text=|>>>/.test(element)) throw new Error('it evaluates code on an element that CSS cannot name');
    args.unshift(`document.querySelector(${JSON.stringify(element)})`);
  }
  return `(${expression})(${args.join(', ')})`;
}

/**
 * @typedef {{ n?: number, b?: boolean, s?: string, v?: string, a?: Sent[], o?: { k: string, v: Sent }[] }} Sent
 * @param {Sent} value As Playwright sends it.
 * @returns {string}
 */
function literal({ n, b, s, v, a, o }) {
  if (a) return `[${a.map(literal).join(', ')}]`;
  if (o) return `{ ${o.map((field) => `${JSON.stringify(field.k)}: ${literal(field.v)}`).join(', ')} }`;
  const text = v ?? JSON.stringify(n ?? b ?? s);
  if (text === undefined) throw new Error('it passes the page a value that is no plain data');
  return text;
}
