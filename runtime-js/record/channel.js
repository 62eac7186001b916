// How batches leave a page, a frame or a worker. Only documents have the driver's binding, so a worker
// sends through the top document.

const BINDING = '__tracepinSend';
const NAME = 'tracepin';
const ANSWER_MS = 250;

/**
 * @param {any} global
 * @param {() => void} flush Sends what this realm holds.
 * @returns {{send: (text: string) => void, flushAll: () => Promise<void>}}
 */
export function openChannel(global, flush) {
  const binding = global[BINDING];
  delete global[BINDING];
  const wait = global.setTimeout.bind(global);
  const NativePromise = Promise;
  const channel = new BroadcastChannel(NAME);
  const post = channel.postMessage.bind(channel);
  const isTop = binding !== undefined && global.top === global;
  let others = 0;
  let answers = 0;
  let onAnswer = () => {};

  channel.onmessage = ({ data }) => {
    if (data.ask && !isTop) {
      flush();
      post({ answer: true });
    }
    if (!isTop) return;
    if (data.hello) others++;
    if (data.text) binding(data.text);
    if (data.answer && ++answers >= others) onAnswer();
  };
  if (!isTop) post({ hello: true });

  return {
    send: binding ?? ((/** @type {string} */ text) => post({ text })),
    flushAll() {
      flush();
      return new NativePromise((resolve) => {
        if (others === 0) return resolve();
        answers = 0;
        onAnswer = resolve;
        post({ ask: true });
        // One that has ended or is busy does not answer.
        return wait(resolve, ANSWER_MS);
      });
    },
  };
}
