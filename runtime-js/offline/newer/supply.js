// Gives a realm the newer built-ins that the recording browser had, and only those, whichever Node this is.

import { setFlagsFromString } from 'node:v8';
import { NEWER, placeOfBuiltin } from '../../value/newer.js';
import { bytesAndNumbers } from './bytes.js';
import { collections } from './collections.js';
import { iterators } from './iterators.js';
import { others } from './others.js';
import { toolsFor } from './tools.js';

/** These cannot be written in JavaScript. Node 20 has them behind flags, which hold for each realm that is made later. */
const FLAGGED = 'rawJSON' in JSON ? [] : NEWER.filter((name) => /^(ArrayBuffer|JSON)\./.test(name));
if (FLAGGED.length > 0) setFlagsFromString('--harmony-rab-gsab-transfer --harmony-json-parse-with-source');

/** @type {(realm: import('../realm.js').OfflineRealm, tape: Format.Tape) => Set<unknown>} Returns the functions that it added. */
export function supplyNewer(realm, { version, lacks = [] }) {
  const tools = toolsFor(realm);
  // Version 1 ran with what its Node had.
  for (const name of version === undefined ? FLAGGED : lacks) {
    const { holder, key } = placeOfBuiltin(realm, name);
    Reflect.deleteProperty(holder, key);
  }
  if (version === undefined) return tools.added;
  /** @type {Record<string, Record<string, unknown>>} */
  const holders = { ...collections(tools), ...iterators(tools), ...bytesAndNumbers(tools), ...others(tools) };
  for (const name of NEWER) {
    const { holder, key } = placeOfBuiltin(realm, name);
    if (!Object.hasOwn(holder, key) && !lacks.includes(name))
      tools.define(holder, key, holders[name.slice(0, -key.length - 1)][key]);
  }
  return tools.added;
}
