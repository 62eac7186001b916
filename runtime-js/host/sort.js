// One sort for the page and for Node. Engines call a comparator in different orders, and a comparator may
// ask the host. Below 64 items this asks the same questions as Chrome, so that even a comparator that is
// not consistent gives the order that users see.

const PLAIN_INSERTION = 8;
const MERGE_FROM = 64;

/** @typedef {(a: unknown, b: unknown) => number} Comparator */

/** @type {(items: unknown[], low: number, high: number, compare: Comparator) => number} The end of the leading run, made ascending. */
function leadingRun(items, low, high, compare) {
  const descending = compare(items[low + 1], items[low]) < 0;
  let end = low + 2;
  while (end < high && compare(items[end], items[end - 1]) < 0 === descending) end++;
  for (let left = low, right = end - 1; descending && left < right; left++, right--) {
    const item = items[left];
    items[left] = items[right];
    items[right] = item;
  }
  return end;
}

/** @type {(items: unknown[], low: number, high: number, compare: Comparator) => void} */
function insertionSort(items, low, high, compare) {
  for (let next = high - low < PLAIN_INSERTION ? low + 1 : leadingRun(items, low, high, compare); next < high; next++) {
    const item = items[next];
    let left = low;
    for (let right = next; left < right; ) {
      const middle = (left + right) >>> 1;
      if (compare(item, items[middle]) < 0) right = middle;
      else left = middle + 1;
    }
    for (let at = next; at > left; at--) items[at] = items[at - 1];
    items[left] = item;
  }
}

/** @type {(items: unknown[], low: number, high: number, compare: Comparator) => void} */
function sortRange(items, low, high, compare) {
  if (high - low < MERGE_FROM) return insertionSort(items, low, high, compare);
  const middle = (low + high) >>> 1;
  sortRange(items, low, middle, compare);
  sortRange(items, middle, high, compare);
  if (!(compare(items[middle], items[middle - 1]) < 0)) return;
  const firstHalf = [];
  for (let at = low; at < middle; at++) firstHalf[at - low] = items[at];
  for (let left = 0, right = middle, at = low; left < firstHalf.length; at++) {
    items[at] = right < high && compare(items[right], firstHalf[left]) < 0 ? items[right++] : firstHalf[left++];
  }
}

/** @type {(list: unknown[], compare: Comparator) => unknown} Sorts in place: `undefined` goes last, and holes after it. */
export function sortList(list, compare) {
  const length = list.length >>> 0;
  const items = [];
  let present = 0;
  for (let at = 0; at < length; at++) {
    if (!(at in list)) continue;
    present++;
    const item = list[at];
    if (item !== undefined) items[items.length] = item;
  }
  sortRange(items, 0, items.length, compare);
  for (let at = 0; at < length; at++) {
    if (at < present) list[at] = items[at];
    else delete list[at];
  }
  return list;
}
