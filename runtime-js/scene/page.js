// Runs before the app's own scripts, in each window and worker, so that a state goes the same way in every run.

import { defineProperty, imul, stringify } from '../value/builtins.js';
import { bothTexts, exactText } from './snapshot.js';
import { awaitWork } from './still/awaited.js';
import { tellOfBlobs } from './still/blobs.js';
import { takeOverChance } from './still/chance.js';
import { takeOverChannels } from './still/channels.js';
import { tell } from './still/driver.js';
import { tellOfEffects } from './still/effects.js';
import { Realm } from './still/realm.js';
import { global, hideReplacements } from './still/replace.js';
import { failStorage } from './still/storage.js';
import { takeOverTime } from './still/time.js';
import { awaitUploads, completeUploads, sendFilesAsBlobs } from './still/uploads.js';
import { watchWindow } from './still/watch.js';
import { keepDrawings } from './still/webgl.js';
import { realTimeout } from './still/work.js';
import { holdWorkers } from './still/workers.js';
import { watchThree } from './three.js';

/** Where the driver, the recorder and the page's frames find what `holdStill` offers. */
const STILL = Symbol.for('tracepin.still');

/**
 * @typedef {object} Settings
 * @property {string} date
 * @property {[number, number] | null} seed
 * @property {boolean} realTime Holds chance alone.
 * @property {boolean} isRecorded
 * @property {{isLive: boolean, relayed: [string, string] | null} | null} network Null leaves sockets alone.
 * @property {import('./still/storage.js').StorageFault | null} storageFault
 */

/** @param {Settings} settings */
export function holdStill(settings) {
  // A frame or a pop-up keeps its window when its first, blank document is replaced.
  if (STILL in global) return global[STILL].adopt();
  const realRandom = Math.random;
  const epoch = Date.parse(settings.date);
  const shared = realmOfParent();
  // In a sandbox with no scripts no callback runs, so it could never tell that it is at rest.
  if (!shared && global.matchMedia?.('(scripting: none)').matches) return undefined;
  const realm = shared ?? new Realm();
  const { clock } = realm;
  const chance = takeOverChance(settings.seed);
  realm.chances.add(chance);
  const adoptDocument = settings.realTime ? () => {} : takeOver(realm, settings);
  hideReplacements();
  if (shared && settings.seed) chance.startAt(imul(++realm.joined, 0x9e3779b1) ^ (clock.origin + clock.now));
  // A folder and its index are one page.
  const path = global.location.pathname + (settings.seed && global.location.pathname.endsWith('/') ? 'index.html' : '');
  const address = hashOf(global.location.protocol === 'blob:' ? global.name : path + global.name);
  // To the recorder, the hook that Three.js looks for would be a part of the browser.
  const readThree = shared || settings.isRecorded || !global.document ? undefined : watchThree(() => clock.frame);

  const still = {
    realm,
    realTimeout,
    realRandom,
    three: () => readThree && stringify(readThree()),
    adopt() {
      adoptDocument();
      if (!shared) tell({ type: 'started', url: global.location.href });
    },
    /** @type {(load: string, log: import('./still/realm.js').Log) => void} Called by the recorder. */
    follow: (load, log) => void realm.logs.set(load, { log, mayVanish: !!shared || global.top !== global }),
    /** @type {(binding: Realm['outlet']) => Realm['outlet']} A frame's own ends with it, and its functions may still be called. */
    outlet: (binding) => (realm.outlet ??= binding),
    /** @type {(elapsed: number, step: number) => void} A later document repeats neither the times nor the ids of an earlier one. */
    startAt(elapsed, step) {
      if (shared) return;
      clock.origin = epoch + elapsed;
      chance.startAt(settings.seed ? imul(step + 1, 0x85ebca6b) ^ address : step);
    },
    /** @type {(step: number) => void} A library that draws a number as it loads may come or go, and moves no later step's. */
    enterStep(step) {
      realm.logs.forEach(({ log }) => log.onStepEnd());
      realm.chances.forEach((each) => each.enterStep(step));
    },
    /** @param {string} type */
    awaitInput: (type) => void (realm.drawing.awaitedInput = type),
    /** @type {(value: unknown) => Promise<object>} */
    snapshot: async (value) => bothTexts(await value),
    /** @type {(value: {then?: unknown} | null) => object | null} Uses no promise, so it can be shown to change nothing. */
    snapshotAtOnce: (value) => (typeof value?.then === 'function' ? null : bothTexts(value)),
    /** @param {string} url */
    async inspect(url) {
      const module = await realm.work.promise(import(url), false);
      const inspect = module.default ?? module.inspect;
      if (typeof inspect !== 'function') throw new Error('the module has no function as its default export');
      const value = await inspect();
      if (value === undefined) throw new Error('its function returned nothing; return null for a state it skips');
      return exactText(value);
    },
  };
  defineProperty(global, STILL, { value: still });
  return shared ? undefined : tell({ type: 'started', url: global.location.href });
}

/** @type {(realm: Realm, settings: Settings) => () => void} Returns what takes in the window's next document. */
function takeOver(realm, { network, storageFault }) {
  const { clock, work, drawing, channels } = realm;
  takeOverTime(clock);
  if (network) takeOverChannels(channels, work, network);
  // Before the functions that it uses for itself are replaced.
  if (global.document) tellOfEffects(clock, work);
  if (network) tellOfBlobs(work);
  awaitWork(work, () => (realm.wroteDatabase = true));
  holdWorkers(work);
  if (network) sendFilesAsBlobs();
  if (network?.isLive) awaitUploads(work);
  else if (network) completeUploads(work);
  if (!global.document) return () => {};
  if (network) keepDrawings(clock);
  if (storageFault) failStorage(storageFault);
  return watchWindow(drawing, (isLasting) => {
    realm.editedStyles = true;
    realm.holdsStyles ||= isLasting;
  });
}

/** @returns {Realm | undefined} */
function realmOfParent() {
  const { parent } = global;
  // A window of another origin has no prototype.
  return parent && parent !== global && Object.getPrototypeOf(parent) ? parent[STILL]?.realm : undefined;
}

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}
