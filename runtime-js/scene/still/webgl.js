// Keeps what WebGL has drawn until the clock moves. A real frame would wipe it at some moment before a scene is taken.

import { SafeWeakMap, apply, indexOfText } from '../../value/builtins.js';
import { prototypeOf, replace } from './replace.js';

const DRAWS = `clear drawArrays drawArraysInstanced drawElements drawElementsInstanced drawRangeElements`;

/** @param {import('./clock.js').Clock} clock */
export function keepDrawings(clock) {
  /** @type {WeakMap<object, number>} The frame of the last drawing, for each context that the app expects to be wiped. */
  const drawnIn = new SafeWeakMap();
  replace(prototypeOf('HTMLCanvasElement'), 'getContext', (real, self, args) => {
    const options = typeof args[1] === 'object' ? args[1] : null;
    if (indexOfText(`${args[0]}`, 'webgl') < 0 || options?.preserveDrawingBuffer) return apply(real, self, args);
    const context = apply(real, self, [args[0], { __proto__: options, preserveDrawingBuffer: true }]);
    if (context && !drawnIn.has(context)) drawnIn.set(context, clock.frame);
    return context;
  });
  for (const name of ['WebGLRenderingContext', 'WebGL2RenderingContext']) {
    const prototype = prototypeOf(name);
    const clear = prototype?.clear;
    replace(prototype, 'getContextAttributes', (real, gl) => {
      const attributes = apply(real, gl, []);
      if (attributes && drawnIn.has(gl)) attributes.preserveDrawingBuffer = false;
      return attributes;
    });
    replace(prototype, DRAWS, (real, gl, args) => {
      const isStale = (drawnIn.get(gl) ?? clock.frame) !== clock.frame;
      if (isStale && gl.getParameter(gl.FRAMEBUFFER_BINDING) === null) {
        drawnIn.set(gl, clock.frame);
        const clearsItself = real === clear && args[0] & gl.COLOR_BUFFER_BIT;
        if (!clearsItself) wipe(gl, clear);
      }
      return apply(real, gl, args);
    });
  }
}

/** @type {(gl: WebGLRenderingContext, clear: Function) => void} */
function wipe(gl, clear) {
  const color = gl.getParameter(gl.COLOR_CLEAR_VALUE);
  gl.clearColor(0, 0, 0, 0);
  apply(clear, gl, [gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT]);
  gl.clearColor(color[0], color[1], color[2], color[3]);
}
