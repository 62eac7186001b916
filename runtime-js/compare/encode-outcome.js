// A probe's outcome in the form of a case's `expect`, with every object new and the noisy keys masked.

import { Encoder, Keys } from '../value/encode.js';
import { exposedBy } from '../value/exposed.js';
import { nameBuiltins, natives, openRealm } from '../value/language.js';
import { Accessor, takeSnapshot } from '../value/snapshot.js';
import { bytesOf } from '../value/builtins.js';

export const MASKED_KEYS = ['id', 'uuid', '_id', 'createdAt', 'updatedAt', 'ts', 'timestamp'];
const MASKED = '{masked}';
/** What these hold cannot be read, so two of them would match whatever they held. */
const UNREADABLE = new Map([
  ['opaque', 'an iterator, a Proxy or a WeakRef'],
  ['promise', 'a promise'],
  ['weakmap', 'a WeakMap'],
  ['weakset', 'a WeakSet'],
]);

/** A mistake in a probe, in words for its author. */
export class Refusal extends Error {}

const realm = {
  ...openRealm(globalThis, natives()),
  bound: new WeakMap(),
  compiled: new WeakMap(),
  madeBy: new WeakMap(),
  weak: new WeakMap(),
};
nameBuiltins(realm);
/** @type {import('../value/encode.js').EncodingContext} Node's own realm, which has no host. Probes are stored in version 1. */
const context = {
  realm,
  version: 1,
  membrane: { hosts: new WeakMap(), expandos: new Set() },
  keys: new Keys(new Map(), { symbolFor: Symbol }),
};

/** @type {(outcome: Record<string, unknown>, tolerance: import('./tolerance.js').Tolerance) => import('./outcomes.js').Graph} */
export function encodeOutcome(outcome, tolerance) {
  /** @type {Map<object, {index: number, path: string}>} */
  const found = new Map();
  let path = 'the result';
  const encoder = new Encoder(context, (object) => {
    // There is no catalog to match code by, so a prototype goes by its class's name.
    const owner = Object.hasOwn(object, 'constructor') ? object.constructor : undefined;
    if (owner?.prototype === object) return ['l', `${owner.name}.prototype`];
    if (!found.has(object)) found.set(object, { index: found.size, path });
    return ['new', Number(found.get(object)?.index)];
  });
  const [[how, value]] = Object.entries(outcome);
  const [encoded, nodes] = [encoder.value(value), /** @type {Format.Node[]} */ ([])];
  for (const [object, { path: own }] of found) {
    /** @type {(child: unknown, step: string) => unknown} Meets a child before the encoder does, to note its path. */
    const meet = (child, step) => {
      path = own + step;
      encoder.value(child);
      return child;
    };
    nodes.push(encodeObject(encoder, object, own, meet, tolerance));
  }
  return nodes.length > 0 ? { [how]: encoded, nodes } : { [how]: encoded };
}

/** @type {(encoder: Encoder, object: any, path: string, meet: (child: unknown, step: string) => unknown, tolerance: import('./tolerance.js').Tolerance) => Format.Node} */
function encodeObject(encoder, object, path, meet, tolerance) {
  const snapshot = takeSnapshot(context, object);
  const { kind } = snapshot;
  if (UNREADABLE.has(kind))
    throw new Refusal(
      `${path} is ${UNREADABLE.get(kind)}, which cannot be recorded\nhelp: return what it holds instead`,
    );
  if (kind === 'function') {
    tolerance.lenient('opaque-function');
    return { kind };
  }
  if (kind === 'view') {
    // Small Buffers share a pool, whose other bytes are none of the result's business.
    return {
      kind,
      type: object.constructor.name,
      length: object.length ?? object.byteLength,
      bytes: Buffer.from(bytesOf(object)).toString('base64'),
    };
  }
  snapshot.items?.forEach((item, index) => meet(item, `[${index}]`));
  const exposed = kind === 'object' ? exposedBy(object) : [];
  snapshot.keys = [...snapshot.keys, ...exposed.map(([name]) => name)];
  snapshot.values = [...snapshot.values, ...exposed.map(([, value]) => value)];
  snapshot.flags?.push(...exposed.map(() => 0));
  snapshot.values = snapshot.keys.map((key, index) => {
    if (tolerance.keys.has(/** @type {string} */ (key)) && tolerance.hit(`key ${String(key)}`)) return MASKED;
    const value = snapshot.values[index];
    return meet(Accessor.is(value) ? object[key] : value, `.${String(key)}`);
  });
  return encoder.node(object, snapshot);
}

/** @type {(results: Format.ProbeResult[]) => string} JSON with a line for each object, so that a change is a small diff. */
export function formatResults(results) {
  const each = results.map(({ nodes, ...rest }) => {
    const head = JSON.stringify(rest);
    return nodes
      ? `${head.slice(0, -1)},"nodes":[\n      ${nodes.map((/** @type {object} */ node) => JSON.stringify(node)).join(',\n      ')}\n    ]}`
      : head;
  });
  return `[\n    ${each.join(',\n    ')}\n  ]`;
}
