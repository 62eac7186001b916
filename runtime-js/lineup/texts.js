// Code that is made from text has no hooks, so nothing tells which of it ran. Only its layout, the names that it
// declares, and the names that the app has renamed may differ.

/** @typedef {import('./side.js').Side} Side */
/** @typedef {import('./effects.js').Finding} Finding */
/** @typedef {import('./versions.js').Versions} Versions */
/** @typedef {string | number} Token A name that the text declares is a number, in the order of first use. */

const TOKEN = /(["'`])((?:\\.|(?!\1).)*)\1|[\w$]+|[^\s;]/gs;
const DECLARED =
  /\b(?:var|let|const)\s+([\w$]+)|\b(?:function|catch)\b[\s\w$*]*\(([^()]*)\)|(?:\(([^()]*)\)|([\w$]+))\s*=>/g;
const LISTED_NAME = /(?<=(?:^|,)\s*)[a-z_$][\w$]*/gi;
const AFTER_KEY = new Set([':', ',', '}', '(']);

/** @type {(text: string) => Token[]} */
function tokensOf(text) {
  const lists = [...text.matchAll(DECLARED)].map(([, ...groups]) => groups.join(''));
  const declared = new Set(lists.flatMap((list) => list.match(LISTED_NAME) ?? []));
  const words = [...text.matchAll(TOKEN)].map(([token, quote, content]) => (quote ? `"${content}"` : token));
  /** @type {Map<string, number>} */
  const numbers = new Map();
  /** @type {string[]} */
  const brackets = [];
  return words.map((word, at) => {
    if ('([{'.includes(word)) brackets.push(word);
    else if (')]}'.includes(word)) brackets.pop();
    const isKey = brackets.at(-1) === '{' && '{,'.includes(words[at - 1]) && AFTER_KEY.has(words[at + 1]);
    if (!declared.has(word) || isKey || words[at - 1] === '.') return word;
    if (!numbers.has(word)) numbers.set(word, numbers.size);
    return Number(numbers.get(word));
  });
}

/** @type {(versions: Versions, recorded: Token[], today: Token[]) => boolean} */
const isSameCode = (versions, recorded, today) =>
  recorded.length === today.length &&
  recorded.every((token, at) => token === today[at] || versions.isRenamed(`${token}`, `${today[at]}`));

/** @type {(side: Side, step: number) => {at: number, text: string, tokens: Token[]}[]} */
function textsOf(side, step) {
  const [start, end] = side.rangeOf(step);
  const { steps, origin } = side.session.tape;
  return steps.slice(start, end).flatMap(({ turn, with: operands }, i) => {
    if (turn !== 'text') return [];
    const text = `${operands?.[0]}`.replaceAll(origin, '');
    return { at: start + i, text, tokens: tokensOf(text) };
  });
}

/** @type {(versions: Versions, sides: Side[], step: number) => Finding[]} A text that only one side has may be ordinary code on the other. */
export function compareTexts(versions, sides, step) {
  const [before, now] = sides.map((side) => textsOf(side, step));
  const recorded = before.find((a) => !now.some((b) => isSameCode(versions, a.tokens, b.tokens)));
  const today = now.find((b) => !before.some((a) => isSameCode(versions, a.tokens, b.tokens)));
  if (!recorded || !today) return [];
  const fn = sides[1].makers.get(sides[1].session.tape.steps[today.at].in ?? -1)?.author;
  return [
    { side: 1, at: today.at, fn, where: 'code that is made from text', recorded: recorded.text, replayed: today.text },
  ];
}
