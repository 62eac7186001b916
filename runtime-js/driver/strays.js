// Where a click may go that is badly aimed. Each point counts from the corner of the element that was meant.

import { CONTROL, hitAt, pointOf } from './find.js';

const MOST_PARTS = 20;
const MOST_HOLDERS = 5;
const EDGE = 2;

/**
 * A point at which a click has another target than at the usual one, such as the element's icon.
 * @param {Element} element
 * @param {number[] | null} at
 */
export function otherPartOf(element, at) {
  const usual = hitAt(element, at);
  const centres = centresOf(element.querySelectorAll('*'), element);
  return [...centres, [EDGE, element.getBoundingClientRect().height / 2]].find((point) => {
    const hit = hitAt(element, point);
    return hit !== usual && element.contains(hit) && hit?.closest(CONTROL) === usual?.closest(CONTROL);
  });
}

/**
 * For each element that holds it, from the nearest on: a point of that holder itself, and one of its other content.
 * @param {Element} element
 */
export function pointsAround(element) {
  const points = [];
  let inner = element;
  for (let left = MOST_HOLDERS; left > 0 && inner.parentElement; left--) {
    const holder = inner.parentElement;
    const own = edgesOf(inner, holder, element).find((point) => hitAt(element, point) === holder);
    const other = centresOf(holder.children, element).find((point) => {
      const hit = hitAt(element, point);
      return holder.contains(hit) && !inner.contains(hit) && !hit?.closest(CONTROL);
    });
    points.push(own, other);
    inner = holder;
  }
  return points.filter((point) => point !== undefined);
}

/** @type {(parts: Iterable<Element>, element: Element) => number[][]} */
function centresOf(parts, element) {
  const { left, top } = element.getBoundingClientRect();
  const centres = [...parts].slice(0, MOST_PARTS).map((part) => pointOf(part, null));
  return centres.map(({ x, y }) => [x - left, y - top]);
}

/** @type {(inner: Element, holder: Element, element: Element) => number[][]} Just outside one, and just inside the other. */
function edgesOf(inner, holder, element) {
  const [near, far, own] = [inner, holder, element].map((it) => it.getBoundingClientRect());
  const across = [near.left - 1, near.right + 1, far.left + 1, far.right - 1];
  const down = [near.top - 1, near.bottom + 1, far.top + 1, far.bottom - 1];
  return [...across.map((x) => [x - own.left, own.height / 2]), ...down.map((y) => [own.width / 2, y - own.top])];
}
