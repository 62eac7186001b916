// Finds the page's Three.js scenes, whether or not the app lets anyone else reach them.

import { byLabel, graphOf } from './three-graph.js';

/** @type {(value: any) => boolean} Releases before r80 have no `isScene`. */
const isScene = (value) => Boolean(value?.matrixWorld && (value.isScene || value.type === 'Scene'));

/**
 * @param {() => number} frame Tells one frame from the next.
 * @returns {() => Record<string, unknown> | undefined} Describes the scenes, each with its camera.
 */
export function watchThree(frame) {
  /** @type {any[]} */
  const made = [];
  /** @type {{ frame: number, cameras: Map<any, any> }[]} What each renderer drew in the last frame that it drew. */
  const drawn = [];
  // Three.js announces each scene and renderer to its browser extension in this way.
  const extension = new EventTarget();
  extension.addEventListener('observe', (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    if (isScene(detail)) made.push(detail);
    if (!detail?.domElement || typeof detail.render !== 'function') return;
    const last = { frame: -1, cameras: new Map() };
    drawn.push(last);
    detail.render = new Proxy(detail.render, {
      apply(render, self, args) {
        if (isScene(args[0])) {
          if (last.frame !== frame()) Object.assign(last, { frame: frame(), cameras: new Map() });
          last.cameras.set(args[0], args[1]);
        }
        return Reflect.apply(render, self, args);
      },
    });
  });
  Object.defineProperty(window, '__THREE_DEVTOOLS__', { value: extension, configurable: true, writable: true });

  return () => {
    // The app may have broken the built-ins that the rest needs.
    if (made.length === 0 && drawn.length === 0 && !('THREE' in window || '__THREE__' in window)) return undefined;
    const cameras = new Map(drawn.flatMap((last) => [...last.cameras]));
    const candidates = cameras.size > 0 ? [...cameras.keys()] : made.length > 0 ? made : globalScenes();
    const scenes = candidates.filter((scene) => cameras.has(scene) || scene.children.length > 0);
    /** @param {any} scene */
    const describe = (scene) => ({ ...graphOf(scene), camera: cameras.get(scene) && graphOf(cameras.get(scene)) });
    return scenes.length > 0 ? byLabel(scenes, describe) : undefined;
  };
}

/** For a release that announces nothing: the scenes in global variables, or in their properties. No getter runs. */
function globalScenes() {
  /** @type {(holder: object) => any[]} */
  const held = (holder) =>
    Object.keys(holder)
      .map((key) => Object.getOwnPropertyDescriptor(holder, key)?.value)
      .filter((value) => value instanceof Object && !ArrayBuffer.isView(value));
  const globals = held(window);
  return [...new Set([...globals, ...globals.flatMap(held)].filter(isScene))];
}
