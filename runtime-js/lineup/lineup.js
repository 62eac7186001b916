// Lines two recordings of one page load up: the recorded code on its tape, and today's code on its own.

import { clip } from '../compare/findings.js';
import { readJson } from '../offline/files.js';
import { Program } from '../offline/program.js';
import { compareAttributes } from './attributes.js';
import { CallLineup, pairByCalls } from './calls.js';
import { compareCancels } from './cancels.js';
import { Columns } from './columns.js';
import { compareDispatches } from './dispatches.js';
import { loneEffects, memberOf, unobserved } from './effects.js';
import { Forms } from './forms.js';
import { compareHandlers } from './handlers.js';
import { heirsOf } from './heirs.js';
import { Histories } from './histories.js';
import { ListenerLineup } from './listeners.js';
import { compareLookups } from './lookups.js';
import { missingValues } from './missing-values.js';
import { globalsOf, lostAtBoot, lostMethods, lostSinceBoot } from './names.js';
import { compareOrder } from './order.js';
import { compareOutboxes } from './outboxes.js';
import { compareReleases } from './releases.js';
import { compareRequests, firstAnswers } from './requests.js';
import { compareBreakpoints, compareSettings } from './settings.js';
import { Side } from './side.js';
import { Signs } from './signs.js';
import { compareRegrouped, walkState } from './state.js';
import { TargetLineup } from './targets.js';
import { compareTexts } from './texts.js';
import { compareTimers } from './timers.js';
import { Versions } from './versions.js';

/** @typedef {import('../offline/program.js').Fn} Fn */

/** State of more objects than this is compared after the first step and the last alone. */
const SMALL_STATE = 30_000;
const SHOWN_EFFECTS = 12;
const AT_THE_END = [
  compareTimers,
  compareHandlers,
  compareAttributes,
  compareReleases,
  compareBreakpoints,
  compareLookups,
];

/** @type {Map<string, Program>} Both stay compiled from tape to tape. */
const programs = new Map();

/** @type {(paths: string[]) => Program[]} */
function loadBoth(paths) {
  for (const path of programs.keys()) if (!paths.includes(path)) programs.delete(path);
  for (const path of paths) if (!programs.has(path)) programs.set(path, new Program(path));
  return paths.flatMap((path) => programs.get(path) ?? []);
}

/** @type {(where: string) => string} The same for each item of a list. */
const placeOf = (where) => where.replace(/\[\d+\]/g, '[]');

class Lineup {
  /** @type {Map<string, Format.Mismatch>} One for each place, whichever item of a list it is. */
  mismatches = new Map();
  /** @type {Format.Activity[]} */
  steps = [];
  /** @type {Set<number>} Where today's tape uses a recorded member with other arguments. */
  odd = new Set();
  columns = new Columns();
  /** @type {Map<object, Set<object>>} Today's objects for each recorded one, when the state was last compared. */
  partners = new Map();
  bootDiffers = false;
  /** @type {string[]} The recorded ones. */
  globalsAtBoot = [];

  /** @param {Extract<Format.Job, {job: 'lineup'}>} job */
  constructor(job) {
    const [recorded, today] = loadBoth([job.recorded.program, job.today.program]);
    this.job = job;
    this.versions = new Versions(recorded, today, readJson(job.hints));
    this.sides = [new Side(recorded, job.recorded, this.versions), new Side(today, job.today, this.versions)];
    this.listeners = new ListenerLineup(this.versions, this.sides);
    this.targets = new TargetLineup(this.sides);
    this.forms = new Forms(this.versions, this.sides);
    this.histories = new Histories(new Signs(this.sides));
  }

  /** @returns {string | undefined} Why a side could not be run to its end. */
  run() {
    const { job, sides, versions } = this;
    const count = Math.min(job.recorded.stepEnds.length, job.today.stepEnds.length);
    // A page that a step leads to boots in that step.
    const bootStep = Math.max(...sides.map((side) => side.bootStep));
    for (let step = 0; step < count; step++) {
      const isOwn = step >= job.firstStep;
      for (const side of sides) side.beginStep(isOwn);
      if (step === bootStep) this.boot(step);
      if (isOwn && this.partners.size < SMALL_STATE) this.whileWaiting(step);
      for (const side of sides) side.runTo(side.rangeOf(step)[1]);
      const stopped = sides.find(({ isLost }) => isLost);
      if (stopped) return `${stopped === sides[0] ? 'the recorded' : "today's"} code does not follow its tape`;
      if (step === bootStep) this.noteLostAtBoot(step);
      this.loosenLibraries();
      const isAtAnEnd = step === job.firstStep || step === count - 1;
      this.compareStep(step, isOwn, isAtAnEnd);
    }
    const losses = [...lostSinceBoot(sides, this.globalsAtBoot, job.boot), ...lostMethods(sides, this.partners)];
    for (const loss of losses) this.note({ step: count - 1, ...loss });
    for (const compare of AT_THE_END) for (const finding of compare(versions, sides)) this.add(finding);
    return undefined;
  }

  /** @type {(step: number) => void} Work may move across the end of the boot, so what differs there is only a clue to who made a change. */
  boot(step) {
    for (const side of this.sides) side.runTo(Math.min(side.session.tape.boot, side.rangeOf(step)[1]));
    this.globalsAtBoot = globalsOf(this.sides[0]);
    this.bootDiffers = this.glance().length > 0;
  }

  /** @type {(step: number) => void} */
  noteLostAtBoot(step) {
    const losses = lostAtBoot(this.sides[1], this.job.boot);
    this.bootDiffers ||= losses.length > 0;
    for (const loss of losses) this.note({ step, ...loss });
  }

  /** @type {(step: number) => void} A flag such as `busy` counts while a request is under way, and is gone at the step's end. */
  whileWaiting(step) {
    const answers = firstAnswers(this.sides, step);
    if (!answers) return;
    this.sides.forEach((side, index) => side.runTo(answers[index]));
    this.loosenLibraries();
    for (const { where, ...rest } of this.glance())
      this.note({ step, where: `${where}, while a request is under way`, ...rest }, placeOf(where));
  }

  /** Compares the state in the middle of a step, and learns nothing from it. */
  glance() {
    return walkState(new Forms(this.versions, this.sides), this.sides).mismatches;
  }

  loosenLibraries() {
    const { versions, sides } = this;
    for (const [id, library] of versions.libraries) {
      if (versions.loose.has(library)) continue;
      const [a, b] = sides.map((side) => side.session.program.functionById.get(`${id}`));
      if (a && b && sides[0].countOf(a) !== sides[1].countOf(b)) versions.loosen(library);
    }
  }

  /** @type {(step: number, isOwn: boolean, isAtAnEnd: boolean) => void} */
  compareStep(step, isOwn, isAtAnEnd) {
    const { forms, sides, versions } = this;
    const calls = new CallLineup(forms, sides);
    pairByCalls(forms, sides);
    for (const { call, mismatches } of calls.found) {
      const culprit = calls.culpritOf(call, mismatches[0].names);
      for (const { where, ...rest } of mismatches)
        this.note({ step, where: `${where} of ${call.fn.label}`, function: culprit?.index, ...rest });
    }
    // An ancestor's steps have their own line-up, but histories start with them.
    const inState = isAtAnEnd || this.partners.size < SMALL_STATE ? this.compareState() : [];
    if (isOwn || isAtAnEnd) for (const mismatch of inState) this.note({ step, ...mismatch });
    const lone = loneEffects(sides, step);
    const listeners = this.listeners.compare(step);
    const otherEffects = unobserved(versions, sides, lone);
    const otherTargets = this.targets.compare(step, otherEffects.length > 0);
    const unseen = () => [
      listeners,
      compareRequests(versions, sides, step),
      compareDispatches(versions, sides, step),
      compareSettings(sides, step),
      otherEffects,
      missingValues(sides, step, lone),
      otherTargets,
      compareOrder(sides, step),
      compareCancels(versions, sides),
      compareTexts(versions, sides, step),
    ];
    if (isOwn) for (const finding of unseen().flat()) this.add(finding);
    this.steps.push({
      // One that no longer runs is its caller's doing.
      ran: sides[1].changedThatRan().map(({ index }) => index),
      passers: [...calls.passers].map(({ index }) => index),
      effects: this.byAuthor(lone),
    });
  }

  compareState() {
    const walk = walkState(this.forms, this.sides, this.histories);
    compareRegrouped(walk, this.columns);
    this.partners = walk.seen;
    return [...walk.mismatches, ...compareOutboxes(this.sides)];
  }

  /** @type {(lone: import('./effects.js').LoneEffect[]) => Format.Activity['effects']} Those whose member both sides use come first. */
  byAuthor(lone) {
    const members = [0, 1].map(
      (side) => new Set(lone.filter((it) => it.side === side).map((it) => memberOf(it.words))),
    );
    /** @type {Map<Fn, Format.LoneEffect[]>} */
    const found = new Map();
    for (const { side, at, words } of lone) {
      const author = this.versions.todayOf(this.sides[side].makers.get(at)?.author);
      const own = author && (found.get(author) ?? found.set(author, []).get(author));
      const hasCounterpart = members[1 - side].has(memberOf(words));
      if (side === 1 && hasCounterpart) this.odd.add(at);
      if (author && own && own.length < SHOWN_EFFECTS)
        own.push({ function: author.index, words: clip(words, 300), hasCounterpart });
    }
    return [...found.values()].flat();
  }

  /** @returns {Format.Share[]} */
  shares() {
    const today = this.sides[1];
    /** @type {Map<Fn, Format.Share>} */
    const shares = new Map();
    for (const at of this.odd.size > 0 ? today.makers.keys() : []) {
      for (const fn of today.runningAt(at)) {
        const share = shares.get(fn) ?? { function: fn.index, odd: 0, all: 0 };
        shares.set(fn, { ...share, odd: share.odd + Number(this.odd.has(at)), all: share.all + 1 });
      }
    }
    return [...shares.values()];
  }

  /** @type {(finding: import('./effects.js').Finding) => void} */
  add({ side, at, fn, where, recorded, replayed }) {
    const own = this.sides[side];
    const step = Math.min(own.stepsBefore(at), own.stepEnds.length - 1);
    const sides = { recorded: clip(recorded, 300), replayed: clip(replayed, 300) };
    this.note({ step, where, names: [], function: fn?.index, ...sides }, `${where} ${recorded} ${replayed}`);
  }

  /** @type {(mismatch: Format.Mismatch, identity?: string) => void} */
  note(mismatch, identity = placeOf(mismatch.where)) {
    if (!this.mismatches.has(identity)) this.mismatches.set(identity, mismatch);
  }
}

/** @type {(job: Extract<Format.Job, {job: 'lineup'}>) => Format.Lineup} */
export function lineup(job) {
  const found = new Lineup(job);
  const stopped = found.run();
  const { forms, versions } = found;
  return {
    stopped,
    bootDiffers: found.bootDiffers,
    mismatches: [...found.mismatches.values()],
    steps: found.steps,
    shares: found.shares(),
    moves: [...forms.moves.values()],
    reshaped: [...forms.reshaped],
    otherArguments: [...forms.otherArguments],
    otherKinds: [...forms.otherKinds],
    compared: [...forms.compared],
    pairs: [...forms.pairs].flatMap(([gone, made]) => (made ? [[gone.index, made.index]] : [])),
    ran: found.sides[1].session.program.functions.flatMap(({ index }) =>
      found.sides[1].session.callCounts[index] > 0 ? index : [],
    ),
    heirs: heirsOf(found.sides, found.partners).map(({ index }) => index),
    branches: [found.sides[0].session.takenBranches(), found.sides[1].session.takenBranches()],
    looseLibraries: [...versions.loose].map((library) => versions.hints.libraries.indexOf(library)),
  };
}
