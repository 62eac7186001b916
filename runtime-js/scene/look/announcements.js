// A screen reader reads out a live region's new text only if the region was there before. An alert needs none.

const REGION = ':is([aria-live], [role=status], [role=log], output):not([aria-live=off], [role=alert])';

/** @type {Map<Element, string> | undefined} The regions of the last look, with their texts. */
let known;

/** @type {(roots: (Document | ShadowRoot)[]) => Element[]} The regions that have come, with a new text, since then. */
export function unannounced(roots) {
  const before = known;
  const regions = roots.flatMap((root) => [...root.querySelectorAll(REGION)]);
  known = new Map(regions.map((region) => [region, textOf(region)]));
  if (!before) return [];
  const texts = new Set(['', ...before.values()]);
  return regions.filter((region) => !before.has(region) && !texts.has(textOf(region)));
}

/** @type {(region: Element) => string} */
const textOf = (region) => (region.textContent ?? '').replace(/\s+/g, '');
