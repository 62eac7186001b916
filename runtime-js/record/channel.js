// How batches leave a page, a frame or a worker. Only documents have the driver's binding, so a worker
// sends through the top document.

const BINDING = '__tracepinSend';
const ANSWER_MS = 250;

/**
 * @param {any} global
 * @param {(then: () => void, milliseconds: number) => void} wait
 * @param {() => void} flush Sends what this realm holds.
 * @param {(binding: any) => any} [outlet] Gives a binding that outlives this realm's own.
 * @returns {{join: () => void, send: (text: string) => void, flushAll: () => Promise<void>}}
 */
export function openChannel(global, wait, flush, outlet = (own) => own) {
  const binding = outlet(global[BINDING]);
  delete global[BINDING];
  const { Promise: NativePromise, BroadcastChannel: NativeChannel } = global;
  const isTop = binding !== undefined && global.top === global;
  /** @type {((message: object) => void) | undefined} */
  let post;
  let others = 0;
  let answers = 0;
  let onAnswer = () => {};

  /** @type {(event: MessageEvent) => void} */
  const receive = ({ data }) => {
    if (data.ask && !isTop) {
      flush();
      post?.({ answer: true });
    }
    if (!isTop) return;
    if (data.hello) others++;
    if (data.text) binding(data.text);
    if (data.answer && ++answers >= others) onAnswer();
  };

  // A document that runs no script, such as a blank frame, has nothing to send and is not waited for.
  const join = () => {
    if (post) return;
    const channel = new NativeChannel('tracepin');
    channel.onmessage = receive;
    post = channel.postMessage.bind(channel);
    if (!isTop) post?.({ hello: true });
  };

  return {
    join,
    send: binding ?? ((/** @type {string} */ text) => post?.({ text })),
    flushAll() {
      flush();
      // A page with no script of its own has not heard its frames say hello.
      if (!post && global.length > 0) others = Infinity;
      return new NativePromise((/** @type {() => void} */ resolve) => {
        if (others === 0) return resolve();
        join();
        answers = 0;
        onAnswer = resolve;
        post?.({ ask: true });
        // One that has ended or is busy does not answer.
        return wait(resolve, ANSWER_MS);
      });
    },
  };
}
