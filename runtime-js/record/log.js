// The lines of one load, on their way out of the page.

import { SafeMap, stringify } from '../value/builtins.js';

const FLUSH_CHARACTERS = 4_000_000;

/** Queues a microtask of the recorder's, whatever the app has done to the global. */
export const soon = globalThis.queueMicrotask.bind(globalThis);

export class Log {
  /** The tape's events since the last flush, joined by commas. */
  events = '';
  lines = '';
  /** How many effects and turns the tape has. */
  steps = 0;
  /** @type {Map<string, {text: string, count: number}>} What each read has answered since the last step. */
  reads = new SafeMap();
  /** @type {Map<string, string>} */
  facts = new SafeMap();
  /** @type {(() => void)[]} Those who hold data back until a flush. */
  holders = [];
  scheduled = false;
  /** Called where the page is held still, when a step of the state has ended. */
  onStepEnd = () => {};

  /**
   * @param {string} load
   * @param {(text: string) => void} send
   * @param {(flush: () => void) => void} schedule Calls back between two turns, so that a tape never ends inside one.
   */
  constructor(load, send, schedule) {
    this.load = stringify(load);
    this.send = send;
    this.schedule = schedule;
  }

  /** @type {(type: string, fields: string) => void} */
  line(type, fields) {
    this.lines += `{"type":"${type}","load":${this.load},${fields}}\n`;
    this.wake();
  }

  /** @type {(fields: string) => void} */
  event(fields) {
    this.events += this.events === '' ? `[${fields}]` : `,[${fields}]`;
    if (this.events.length > FLUSH_CHARACTERS) this.flush();
    else this.wake();
  }

  /** @type {(fields: string) => number} An effect or a turn. Returns its place on the tape. */
  step(fields) {
    this.event(fields);
    if (this.reads.size > 0) this.reads.clear();
    return this.steps++;
  }

  /** @type {(question: string, text: string) => void} Written when the answer is new since the last step. */
  read(question, text) {
    const earlier = this.reads.get(question);
    const count = earlier ? earlier.count++ : 0;
    if (earlier?.text === text) return;
    if (earlier) earlier.text = text;
    else this.reads.set(question, { text, count: 1 });
    this.event(`"read",[${question}],${text},${count}`);
  }

  /** @type {(question: string, text: string) => void} A read that holds until it is written again. */
  fact(question, text) {
    if (this.facts.get(question) === text) return;
    this.facts.set(question, text);
    this.event(`"fact",[${question}],${text}`);
  }

  wake() {
    if (this.scheduled) return;
    this.scheduled = true;
    this.schedule(() => this.flush());
  }

  flush() {
    this.scheduled = true;
    for (let i = 0; i < this.holders.length; i++) this.holders[i]();
    if (this.events !== '') this.line('tape', `"events":[${this.events}]`);
    const text = this.lines;
    this.events = this.lines = '';
    this.scheduled = false;
    if (text !== '') this.send(text);
  }
}
