// Code that is made from text has no hooks, so nothing tells which of it ran. Only its names and its layout may differ.

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */

const TOKEN = /(["'`])((?:\\.|(?!\1).)*)\1|([a-z_$][\w$]*(?:\.[a-z_$][\w$]*)*)|\d[\w.]*|[^\s;]/gis;
const VALUES = new Set(['true', 'false', 'null', 'undefined']);

/** @type {(text: string) => string} */
function withoutNames(text) {
  const tokens = [...text.matchAll(TOKEN)];
  return JSON.stringify(tokens.map(([token, , content, name]) => (name && !VALUES.has(name) ? 0 : (content ?? token))));
}

/** @type {(side: Side, step: number) => {at: number, text: string, shape: string}[]} */
function textsOf(side, step) {
  const [start, end] = side.rangeOf(step);
  const { steps, origin } = side.session.tape;
  return steps.slice(start, end).flatMap(({ turn, with: operands }, i) => {
    if (turn !== 'text') return [];
    const text = `${operands?.[0]}`.replaceAll(origin, '');
    return { at: start + i, text, shape: withoutNames(text) };
  });
}

/** @type {(sides: Side[], step: number) => Finding[]} A text that only one side has may be ordinary code on the other. */
export function compareTexts(sides, step) {
  const texts = sides.map((side) => textsOf(side, step));
  const [recorded, today] = texts.map((own, side) => {
    const others = new Set(texts[1 - side].map(({ shape }) => shape));
    return own.find(({ shape }) => !others.has(shape));
  });
  if (!recorded || !today) return [];
  const fn = sides[1].makers.get(sides[1].session.tape.steps[today.at].in ?? -1)?.author;
  return [
    { side: 1, at: today.at, fn, where: 'code that is made from text', recorded: recorded.text, replayed: today.text },
  ];
}
