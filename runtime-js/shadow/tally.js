// Counts the calls of one tape by function and call site, and chooses which of the doubtful ones run again alone.

import { describeThrown } from '../compare/wording.js';
import { STOP } from '../offline/monitor.js';
import { DIFFERS, GOES_ON, SAME } from './twins.js';

/** @typedef {import('./logged-run.js').Call} Call */
/** @typedef {import('./subjects.js').Subject} Subject */
/** @typedef {Omit<Format.Doubt, 'function'>} Doubt */

/** A call is slower if it takes this many times as long, and this many milliseconds more. */
const [SLOWER, LONGER] = [3, 0.2];
/** What a call that runs again may cost on average, in steps. */
const STEPS_A_DOUBT = 1500;
const CONFIRMATIONS = 3;

class Row {
  /** @type {Map<number, Record<string, number>>} For each call site, how many calls ended in each way. */
  sites = new Map();
  /** @type {Doubt[][]} The most telling first: the innermost calls that differ, those around them, and the rest. */
  doubts = [[], [], []];
  /** How many calls that matched in step have been sent to run alone as well. */
  confirmations = 0;
  /** Over the calls that match. */
  cost = { calls: 0, slower: 0, originalSteps: 0, candidateSteps: 0, originalMs: 0, candidateMs: 0 };

  /** @type {(site: number, ending: string) => void} */
  count(site, ending) {
    let counts = this.sites.get(site);
    if (!counts) this.sites.set(site, (counts = { matched: 0 }));
    if (ending === 'matched') counts.matched++;
    else counts[ending] = (counts[ending] ?? 0) + 1;
  }

  /** @type {(call: Call) => boolean} Only a case compares all the arguments of a function that was passed in, so an edited function gets a few. */
  wantsConfirmed({ subject, index, next }) {
    return subject.edited && next > index + 1 && this.confirmations++ < CONFIRMATIONS;
  }

  /** @param {Doubt} doubt */
  leaveOut({ site, mustPass }) {
    this.count(site, mustPass ? 'inconclusive' : 'limit');
  }
}

export class Tally {
  /** @type {Map<Subject, Row>} */
  rows = new Map();

  /** @param {number} limit How many calls may run again. */
  constructor(limit) {
    this.limit = limit;
  }

  /** @type {(subject: Subject) => Row} */
  row(subject) {
    let row = this.rows.get(subject);
    if (!row) this.rows.set(subject, (row = new Row()));
    return row;
  }

  /** @type {(calls: Call[], isCut: boolean) => void} `isCut` says that the original stopped among these calls. */
  add(calls, isCut) {
    // Backwards, so that the next call that differs is known.
    let nextDiffering = Infinity;
    /** @type {Set<Call>} */
    const innermost = new Set();
    for (let at = calls.length - 1; at >= 0; at--) {
      if (calls[at].verdict !== DIFFERS || calls[at].noisy) continue;
      if (nextDiffering >= calls[at].next) innermost.add(calls[at]);
      nextDiffering = at;
    }
    for (const call of calls) {
      const { subject, site, verdict, twin, ordinal, steps, vouched } = call;
      const row = this.row(subject);
      if (isCut && (call.noisy || verdict !== SAME)) row.count(site, 'cut');
      else if (call.noisy) row.count(site, 'noise');
      else if (verdict === SAME && twin && !row.wantsConfirmed(call)) this.addMatch(row, call, twin);
      else {
        const differs = verdict === DIFFERS;
        const doubt = { ordinal, site, steps, differs, mustPass: verdict !== GOES_ON && verdict !== SAME && !vouched };
        if (innermost.has(call) && twin?.threw && !call.threw && twin.result !== STOP)
          Object.assign(doubt, { threw: describeThrown(twin.result) });
        const list = row.doubts[verdict === GOES_ON || verdict === SAME || innermost.has(call) ? 0 : differs ? 1 : 2];
        if (list.length < this.limit) list.push(doubt);
        else row.leaveOut(doubt);
      }
    }
  }

  /** @type {(row: Row, call: Call, twin: Call) => void} */
  addMatch(row, call, twin) {
    const { cost } = row;
    row.count(call.site, 'matched');
    cost.calls++;
    cost.originalSteps += call.steps;
    cost.candidateSteps += twin.steps;
    cost.originalMs += call.milliseconds;
    cost.candidateMs += twin.milliseconds;
    if (twin.milliseconds > SLOWER * call.milliseconds + LONGER) cost.slower++;
  }

  /** Takes calls from each function in turn, so that a bug in one cannot crowd out another's. */
  choose() {
    /** @type {Format.Doubt[]} */
    const chosen = [];
    const queues = [...this.rows].map(([subject, row]) => ({ subject, row, left: row.doubts.flat().reverse() }));
    const isTelling = (/** @type {typeof queues[0]} */ { subject, row }) => subject.edited || row.doubts[0].length > 0;
    const cheapFirst = (/** @type {typeof queues} */ list) =>
      list
        .filter(({ left }) => left.length > 0)
        .sort((a, b) => (a.left.at(-1)?.steps ?? 0) - (b.left.at(-1)?.steps ?? 0));
    let steps = 0;
    /** @type {[typeof queues, number][]} Who takes part, and up to which share of the limits. */
    const rounds = [
      [queues.filter(({ subject }) => subject.edited), 0.4],
      [queues.filter(isTelling), 0.7],
      [queues, 1],
    ];
    for (const [players, share] of rounds) {
      let active = cheapFirst(players);
      for (let turn = 0; active.length > 0 && chosen.length < share * this.limit; turn++) {
        active = active.filter(({ subject, left }) => {
          const doubt = left.at(-1);
          const fits =
            doubt && (steps + doubt.steps <= share * this.limit * STEPS_A_DOUBT || (turn === 0 && share < 1));
          if (!fits || chosen.length >= share * this.limit) return false;
          steps += doubt.steps;
          left.pop();
          return chosen.push({ function: subject.id, ...doubt });
        });
      }
    }
    for (const { row, left } of queues) left.forEach((doubt) => row.leaveOut(doubt));
    return chosen;
  }

  /** The doubts that run again are in no count yet. */
  finish() {
    const doubts = this.choose();
    const functions = [...this.rows].map(([{ id }, { sites, cost }]) => ({ id, sites: [...sites], cost }));
    return { functions, doubts };
  }
}
