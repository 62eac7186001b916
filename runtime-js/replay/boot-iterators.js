// An iterator that the boot left cannot be put back once a case has taken a step, so no case may take one.

import { types } from 'node:util';

export const ITERATOR = 'a running generator or iterator';

/** @param {import('./booted.js').BootedProgram} booted */
export function lockIterators({ heap, pairing, session: { monitor } }) {
  for (const { object, snapshot, ref } of heap.objects.values()) {
    if (snapshot.kind !== 'opaque' || types.isProxy(object)) continue;
    const refuse = () => {
      const place = ref?.[0] === 'b' ? pairing.pathOf(ref[1]) : 'an object from boot';
      monitor.stop({ cause: 'unstorable', message: `it looks into ${place}, ${ITERATOR}, which cannot be stored` });
    };
    for (const key of ['next', 'return', 'throw'])
      if (key in object) Reflect.defineProperty(object, key, { value: refuse });
  }
}
