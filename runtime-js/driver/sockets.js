// Keeps the messages of WebSockets from a real server, while the driver tries controls that nobody has chosen.

/**
 * The app may save `send` before the driver confines it, so it is wrapped from the start.
 * @param {(text: string) => void} tell Hears of each message that is dropped.
 * @param {string} name That of a symbol, under which the driver finds the function that confines this realm.
 */
export function guardSockets(tell, name) {
  const { apply, defineProperty } = Reflect;
  let isConfined = false;
  defineProperty(globalThis, Symbol.for(name), { value: () => void (isConfined = true) });
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply: (send, socket, args) => (isConfined ? tell('') : apply(send, socket, args)),
  });
}
