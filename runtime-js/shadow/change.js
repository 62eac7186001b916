// What a call changed in one object or variable, as a list that two runs can compare item by item.

import { sameValue } from '../value/snapshot.js';

/** Stand for what is no property. An index stands for an item. */
export const [VALUE, BYTES] = [Symbol('value'), Symbol('bytes')];
const [PROTOTYPE, LENGTH, CLOSED, FLAGS, REMOVED] = ['prototype', 'length', 'closed', 'flags', 'removed'].map(Symbol);

/** @typedef {import('../value/snapshot.js').Snapshot} Snapshot */

/** @type {(kind: string, before: any, after: any) => any[] | null} Pairs of a key and its new value, or null. */
export function changeOf(kind, before, after) {
  if (Object.is(before, after)) return null;
  if (kind === 'variable') return [VALUE, after];
  const change = [];
  if (before.proto !== after.proto) change.push(PROTOTYPE, after.proto);
  if (before.closed !== after.closed) change.push(CLOSED, after.closed);
  if (kind === 'buffer' ? !before.inner.equals(after.inner) : !Object.is(before.inner, after.inner))
    change.push(kind === 'buffer' ? BYTES : VALUE, after.inner);
  const [old, items] = [before.items ?? [], after.items ?? []];
  if (old.length !== items.length) change.push(LENGTH, items.length);
  for (let i = 0; i < items.length; i++) if (i >= old.length || !Object.is(old[i], items[i])) change.push(i, items[i]);
  addProperties(change, before, after);
  return change.length > 0 ? change : null;
}

/** @type {(change: any[], before: Snapshot, after: Snapshot) => void} */
function addProperties(change, before, after) {
  let next = 0;
  for (let i = 0; i < after.keys.length; i++) {
    const key = after.keys[i];
    // A key that was deleted and set again has moved, and counts as removed and added.
    const earlier = before.keys[next] === key ? next : before.keys.indexOf(key, next);
    while (next < earlier) change.push(REMOVED, before.keys[next++]);
    if (earlier >= 0) next++;
    const flags = after.flags?.[i] ?? 0;
    if (earlier < 0 || !sameValue(before.values[earlier], after.values[i])) change.push(key, after.values[i]);
    if (flags !== (before.flags?.[earlier] ?? 0)) change.push(FLAGS, flags);
  }
  while (next < before.keys.length) change.push(REMOVED, before.keys[next++]);
}
