// The hooks of the code that tells each call's inputs and end: `e`, `c`, `x` and `w`.

/**
 * One call as it starts.
 * @typedef {object} CallStart
 * @property {import('./program.js').Fn} fn
 * @property {number} ordinal How many calls of that function came before it.
 * @property {import('./scopes.js').AnyScope} scope The one that the function closes over.
 * @property {unknown} self
 * @property {ArrayLike<unknown>} args
 * @property {Function | undefined} target
 */

/**
 * @template Call
 * @typedef {object} CallListener
 * @property {(fn: import('./program.js').Fn, ordinal: number) => boolean} [wants] By default, every call.
 * @property {(start: CallStart) => Call | null} open
 * @property {(call: Call, result: unknown, threw: boolean) => void} close
 * @property {(call: Call | null, result: unknown, threw: boolean) => void} [afterMoved] For a function whose body has moved into an inner one, wanted or not.
 */

/**
 * @template Call
 * @param {import('./session.js').Session} session
 * @param {CallListener<Call>} listener
 * @returns {(file: import('./program.js').File) => object}
 */
export function callHooks(session, { wants, open, close, afterMoved }) {
  const { monitor, callCounts } = session;
  return ({ functions }) => {
    const enter = (/** @type {number} */ number) => {
      if (++monitor.steps > monitor.limit) monitor.exhausted();
      const fn = functions[number];
      const ordinal = callCounts[fn.index]++;
      return !wants || wants(fn, ordinal);
    };
    /** @type {(number: number, scope: CallStart['scope'], self: unknown, args: ArrayLike<unknown>, target: Function | undefined) => Call | null} */
    const start = (number, scope, self, args, target) => {
      const fn = functions[number];
      return open({ fn, ordinal: callCounts[fn.index] - 1, scope, self, args, target });
    };
    return {
      e: enter,
      c: start,
      /** @type {(call: Call, result: unknown, threw?: 1) => void} */
      x: (call, result, threw) => close(call, result, !!threw),
      /** @type {(...parts: [...Parameters<typeof start>, body: Function, levels: number]) => unknown} */
      w(number, scope, self, args, target, body, levels) {
        const call = enter(number) ? start(number, scope, self, args, target) : null;
        // Patterns among the parameters reach into the arguments before any hook runs.
        for (let i = 0; monitor.on && i < args.length; i++) session.noteLevels(args[i], Math.max(levels, 2));
        let result;
        let threw = false;
        try {
          return (result = Reflect.apply(body, self, args));
        } catch (error) {
          threw = true;
          throw (result = error);
        } finally {
          afterMoved?.(call, result, threw);
          if (call) close(call, result, threw);
        }
      },
    };
  };
}
