// A screen reader reads out a live region's new text only if the region was there before. An alert needs none.

const REGION = ':is([aria-live], [role=status], [role=log], output):not([aria-live=off], [role=alert])';

/** @typedef {{element: Element, place: string, text: string, isSilent: boolean}} Region */

/** @type {Region[]} Those of the last look. */
let known = [];

/** @type {(roots: (Document | ShadowRoot)[]) => Element[]} The regions that got their text by replacing another. */
export function unannounced(roots) {
  const byElement = new Map(known.map((region) => [region.element, region]));
  const byPlace = new Map(known.map((region) => [region.place, region]));
  const all = roots.flatMap((root) => [...root.querySelectorAll(REGION)]);
  const outermost = all.filter((element) => !element.parentElement?.closest(REGION));
  known = outermost.map((element, index) => {
    const place = element.id || `${index}`;
    const text = (element.textContent ?? '').replace(/\s+/g, '');
    const before = byElement.get(element) ?? byPlace.get(place);
    const isReplaced = !!before && before.element !== element;
    return { element, place, text, isSilent: before?.text === text ? before.isSilent : isReplaced && text !== '' };
  });
  return known.filter(({ isSilent }) => isSilent).map(({ element }) => element);
}
