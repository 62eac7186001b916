// Texts that a regular expression is likely to match. Anchors and lookarounds are passed over.

/** @typedef {(count: number) => number} Below Chooses among so many. The plainest choice is 0. */
/** @typedef {(below: Below, captured: string[]) => string} Piece */

const TOKEN =
  /\((?:\?<?[=!]|\?:|\?<\w+>)?|\[(?:\\.|[^\]])*\]|\\u[\da-f]{4}|\\x[\da-f]{2}|\\p\{[^}]*\}|\\.|(?:\{\d+,?\d*\}|[*+?])\??|./gis;
const QUANTIFIER = /^(?:\{(\d+)(,?)(\d*)\}|[*+?])/;
const COMMON = 'a7B \n-\t*01';
const MOST_REPEATS = 40;
/** Repeats multiply when they are nested, so none goes on past this length. */
const LONGEST = 200;

/** @type {(set: string) => Piece} */
function memberOf(set) {
  let pattern = /[^]/;
  try {
    pattern = new RegExp(set, /\\[pu]\{/i.test(set) ? 'u' : '');
  } catch {
    // It needs other flags, so any character stands in.
  }
  const written = set.replace(/\\[ux]([\da-f]{2,4})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  const members = [...new Set(`${COMMON}${written}\r`)].filter((character) => pattern.test(character));
  // A set that takes most characters stands for plain words.
  const likely = members.includes('a') ? [...'aaa', ...members] : members;
  return (below) => (likely.length > 0 ? likely[below(likely.length)] : '');
}

/** @type {(piece: Piece, quantifier: RegExpExecArray) => Piece} */
function repeated(piece, [text, least, comma, most]) {
  const from = Math.min(Number(least), MOST_REPEATS);
  const upTo = Math.min(most ? Number(most) : from + (comma ? 2 : 0), MOST_REPEATS);
  const counts = { '*': [1, 0, 0, 2], '+': [1, 1, 2, 3], '?': [1, 0] }[text] ?? [from, Math.min(from + 1, upTo), upTo];
  return (below, captured) => {
    let made = '';
    for (let left = counts[below(counts.length)]; left > 0 && made.length < LONGEST; left--)
      made += piece(below, captured);
    return made;
  };
}

/** @type {(source: string) => (below: Below) => string} */
export function sampler(source) {
  const tokens = [...source.matchAll(TOKEN)].map(([token]) => token).reverse();
  let captures = 0;

  /** @type {(token: string) => Piece} */
  const atom = (token) => {
    if (token[0] === '(') return group(token);
    if (/^([$^]|\\b)$/i.test(token)) return () => '';
    if (/^\\[1-9]$/.test(token)) return (_, captured) => captured[Number(token[1])] ?? '';
    return /^(\[|\\.|\.$)/s.test(token) ? memberOf(token) : () => token;
  };

  /** @type {(opening: string) => Piece} */
  const group = (opening) => {
    const number = /^\((\?<\w+>)?$/.test(opening) ? ++captures : 0;
    /** @type {Piece[][]} */
    const options = [[]];
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      const [pieces, quantifier] = [options[options.length - 1], QUANTIFIER.exec(token)];
      if (token === '|') options.push([]);
      else pieces.push(quantifier ? repeated(pieces.pop() ?? (() => ''), quantifier) : atom(token));
    }
    if (/[=!]$/.test(opening)) return () => '';
    return (below, captured) =>
      (captured[number] = options[below(options.length)].map((piece) => piece(below, captured)).join(''));
  };

  const whole = group('');
  return (below) => whole(below, []);
}

/** @type {(seed: number) => Below} The same seed gives the same choices. */
export const seeded = (seed) => (count) => (seed = (seed * 48271) % 0x7fffffff) % count;
