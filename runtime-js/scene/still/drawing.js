// What comes with the browser's own frames: scrolling, resizing, hovering, observers and animations.
//
// Those frames come when they please, and waiting for one takes 16 ms. So what they bring is held back, and the
// driver asks for one only after the page has changed.

import { asBrowser } from '../../driver/as-browser.js';
import { SafeMap, SafeSet, SafeWeakMap, apply, getterOf, uncurry } from '../../value/builtins.js';
import { FRAME_MS, call } from './clock.js';
import { NativePromise, global, prototypeOf } from './replace.js';
import { realTimeout } from './work.js';

/** The events that are merged into one for each target, in the order in which they are handed over. */
export const MERGED = ['resize', 'scroll', 'scrollend', 'select'];
/** A page that cannot be shown yet gets no frame. */
const PATIENCE_MS = 10_000;
/** A pop-up whose `javascript:` address gives no text stays blank, and never gets one. */
const BLANK_PATIENCE_MS = 1000;

const realFrame = global.document && global.requestAnimationFrame.bind(global);
const documentAnimations = uncurry(prototypeOf('Document')?.getAnimations);
const shadowAnimations = uncurry(prototypeOf('ShadowRoot')?.getAnimations);
const rootElementOf = global.document && getterOf(Document.prototype, 'documentElement');
const boxOf = uncurry(prototypeOf('Element')?.getBoundingClientRect);
const { max, min } = Math;

/** @typedef {{ view: Window, callback: Function, entries: Map<Element, object> }} Observation */

export class Drawing {
  /** Whether the layout may have changed since what real frames bring was last handed over. */
  needsFrame = true;
  /** Whether a real frame has been waited for in vain, and has not come since. */
  isUnshown = false;
  /** Whether the document may have changed since the driver last asked. */
  isChanged = true;
  /** @type {string | null} The event that the driver's next input will end with. Hovering before it is part of it. */
  awaitedInput = null;
  /** @type {Set<Document>} */
  documents = new SafeSet();
  /** @type {Set<ShadowRoot>} */
  shadowRoots = new SafeSet();
  /** @type {Map<string, Map<EventTarget, () => void>>} */
  merged = new SafeMap();
  /** @type {Set<() => void>} */
  hovers = new SafeSet();
  /** @type {Map<object, Observation>} By observer, in the order in which they were made. */
  observers = new SafeMap();
  /** @type {WeakMap<Animation, string>} What each animation had told of itself at the last look. */
  phases = new SafeWeakMap();
  /** @type {Animation[]} */
  running = [];

  constructor() {
    for (let index = 0; index < MERGED.length; index++) this.merged.set(MERGED[index], new SafeMap());
  }

  touch() {
    this.needsFrame = true;
    this.isChanged = true;
  }

  /** Brings the styles up to date, as a real frame might at any moment, which starts their transitions. */
  findAnimations() {
    /** @type {Animation[]} */
    const running = [];
    /** @param {Animation[]} animations */
    const add = (animations) => {
      for (let index = 0; index < animations.length; index++) {
        const animation = animations[index];
        if (this.notePhase(animation)) this.touch();
        if (animation.playState === 'running') running[running.length] = animation;
      }
    };
    this.documents.forEach((each) => (each.defaultView ? add(documentAnimations(each)) : this.documents.delete(each)));
    this.shadowRoots.forEach((root) => root.isConnected && add(shadowAnimations(root)));
    // One that has ended or was cancelled is no longer listed.
    for (let index = 0; index < this.running.length; index++) if (this.notePhase(this.running[index])) this.touch();
    this.running = running;
  }

  /** @type {(animation: Animation) => boolean} Whether it has an event to send. */
  notePhase(animation) {
    const phase = `${animation.playState} ${animation.effect?.getComputedTiming().currentIteration}`;
    const isNew = this.phases.get(animation) !== phase;
    this.phases.set(animation, phase);
    return isNew;
  }

  /** @type {(animations: Animation[]) => void} The driver has stopped the documents' timelines. */
  moveOn(animations) {
    for (let index = 0; index < animations.length; index++) {
      const { playState, currentTime, playbackRate, effect } = animations[index];
      if (playState !== 'running' || typeof currentTime !== 'number') continue;
      const last = +(effect?.getComputedTiming().endTime ?? 0);
      animations[index].currentTime = max(0, min(last, currentTime + FRAME_MS * playbackRate));
    }
  }

  /** Waits for a frame of the browser's own. */
  async realFrame() {
    // The frame finds out what the mouse is over only if the layout is new when it starts.
    this.documents.forEach((each) => rootElementOf(each) && boxOf(rootElementOf(each)));
    if (this.isUnshown) return;
    this.isUnshown = await new NativePromise((resolve) => {
      realFrame(() => resolve((this.isUnshown = false)));
      realTimeout(() => resolve(true), global.location.href === 'about:blank' ? BLANK_PATIENCE_MS : PATIENCE_MS);
    });
  }

  /**
   * Hands over what the real frames have brought.
   * @param {() => Promise<void>} between
   * @returns {Promise<boolean>} Whether there was anything.
   */
  async handOver(between) {
    /** @type {(() => void | Promise<void>)[]} */
    const due = [];
    /** @param {() => void} send */
    const addEvent = (send) => (due[due.length] = () => asBrowser(send));
    this.hovers.forEach(addEvent);
    this.hovers.clear();
    this.merged.forEach((byTarget) => {
      byTarget.forEach(addEvent);
      if (byTarget.size > 0) this.isChanged = true;
      byTarget.clear();
    });
    this.observers.forEach((observation, observer) => {
      if (observation.entries.size > 0) due[due.length] = () => notify(observer, observation);
    });
    for (let index = 0; index < due.length; index++) {
      await due[index]();
      await between();
    }
    return due.length > 0;
  }
}

/** @type {(observer: object, observation: Observation) => void} */
function notify(observer, { view, callback, entries }) {
  /** @type {object[]} */
  const list = new /** @type {typeof globalThis} */ (/** @type {unknown} */ (view)).Array();
  entries.forEach((entry) => (list[list.length] = entry));
  entries.clear();
  if (list.length > 0) call({ view, run: () => apply(callback, observer, [list, observer]) });
}
