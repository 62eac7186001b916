// What the page has stored, as lines.

import { hashOf, quoted } from './lines.js';

/** @type {(name: 'localStorage' | 'sessionStorage') => string[]} */
export function storageLines(name) {
  try {
    const storage = window[name];
    const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
    return keys.sort().map((key) => `${quoted(key)} = ${quoted(storage.getItem(key) ?? '')}`);
  } catch {
    // An opaque origin has none.
    return [];
  }
}

export function cookieLines() {
  try {
    return document.cookie.split('; ').filter(Boolean).sort();
  } catch {
    return [];
  }
}

/** How far Back can go, and what the app would find here on its return. */
export async function historyLines() {
  const before = Reflect.get(window, 'navigation')?.currentEntry?.index ?? 0;
  const lines = before > 0 ? [`${before} before this entry`] : [];
  const state = history.state ?? {};
  if (Object.getPrototypeOf(state) !== Object.prototype) return [...lines, `state = ${await textOf(state)}`];
  for (const key of Object.keys(state).sort()) lines.push(`state.${key} = ${await textOf(state[key])}`);
  return lines;
}

/** Each store of each IndexedDB database, and under it each record. */
export async function databaseLines() {
  const lines = [];
  const databases = await indexedDB.databases().catch(() => []);
  for (const name of databases.map((database) => database.name ?? '').sort()) {
    const database = await resultOf(indexedDB.open(name));
    try {
      for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        const indexes = [...store.indexNames].map((index) => ` index=${quoted(index)}`).join('');
        const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
        lines.push(`<${name}/${storeName} version=${database.version}${keyWords(store)}${indexes}>`);
        for (const [index, key] of keys.entries()) lines.push(` ${await textOf(key)} = ${await textOf(values[index])}`);
      }
    } finally {
      database.close();
    }
  }
  return lines;
}

/** @type {(store: IDBObjectStore) => string} */
const keyWords = ({ keyPath, autoIncrement }) =>
  (keyPath === null ? '' : ` keyPath=${keyPath}`) + (autoIncrement ? ' autoIncrement' : '');

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {(value: unknown, parents?: unknown[]) => Promise<string>} Any value that can be cloned. */
async function textOf(value, parents = []) {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (parents.includes(value)) return '(itself)';
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof RegExp || value instanceof Error) return `${kind}(${value})`;
  const bytes = await bytesOf(value);
  const labels = [value instanceof File && value.name, value instanceof Blob && value.type].filter(Boolean);
  if (bytes)
    return `${kind}(${labels.map((label) => `${label}, `).join('')}${bytes.length} bytes, hash ${hashOf(Int32Array.from(bytes))})`;
  const isCollection = value instanceof Map || value instanceof Set;
  const parts = [];
  for (const [key, item] of Object.entries(isCollection ? [...value] : value)) {
    const text = await textOf(item, [...parents, value]);
    parts.push(kind === 'Object' ? `${quoted(key)}: ${text}` : text);
  }
  return kind === 'Object' ? `{${parts.join(', ')}}` : `${kind === 'Array' ? '' : kind}[${parts.join(', ')}]`;
}

/** @param {object} value */
async function bytesOf(value) {
  if (value instanceof Blob) return new Uint8Array(await value.arrayBuffer());
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : undefined;
}
