// The functions whose calls are compared, and how a call is known in each run.

/** @typedef {import('../offline/program.js').Fn} Fn */

/** @type {(hash: number, number: number) => number} */
const mix = (hash, number) => {
  const product = Math.imul(hash ^ number, 0x9e3779b1);
  return product ^ (product >>> 15);
};

export class Subject {
  /** @type {{hasReceiver: boolean, hasRest: boolean} | null} */
  reads = null;

  /**
   * @param {Format.Subject} described
   * @param {number} number
   * @param {Fn[]} versions The original's, and the candidate's if it has one.
   */
  constructor({ id, params, edited }, number, versions) {
    this.id = id;
    this.params = params;
    this.edited = edited;
    this.number = number;
    this.versions = versions;
    this.gone = versions.length < 2;
  }

  /**
   * The receiver and the arguments, without those that the function cannot see. A refactor changes these freely:
   * `util.clamp(x)` becomes `clamp(x)`, and a callback becomes an arrow.
   * @type {(self: unknown, args: ArrayLike<unknown>, target: unknown) => unknown[]}
   */
  inputs(self, args, target) {
    if (!this.reads) {
      const texts = this.versions.map((fn) => fn.file.source(fn));
      const hasReceiver = texts.every((text) => /\b(this|super|eval)\b/.test(text));
      this.reads = { hasReceiver, hasRest: texts.every((text) => /\barguments\b|^[^{]*\.\.\./.test(text)) };
    }
    const inputs = new Array(1 + (this.reads.hasRest ? args.length : this.params));
    inputs[0] = target || this.reads.hasReceiver ? self : undefined;
    for (let i = 1; i < inputs.length; i++) inputs[i] = i <= args.length ? args[i - 1] : undefined;
    return inputs;
  }
}

export class Subjects {
  /** @type {Map<string | null, Subject>} */
  byId = new Map();

  /**
   * @param {Format.Subject[]} described
   * @param {import('../offline/program.js').Program[]} programs
   * @param {Format.Tape} tape
   * @param {{sample: number, isExact: boolean}} options With a tolerance, twins may differ in their arguments.
   */
  constructor(described, programs, tape, { sample, isExact }) {
    described.forEach((each, number) => {
      const versions = programs.flatMap(({ functionById }) => functionById.get(each.id) ?? []);
      this.byId.set(each.id, new Subject(each, number, versions));
    });
    this.sample = sample;
    this.isExact = isExact;
    /** For each epoch, how many steps came before it. Scripts do not count, since code moves between them. */
    this.places = new Int32Array(tape.steps.length + 1);
    tape.steps.forEach(({ turn }, at) => (this.places[at + 1] = this.places[at] + (turn === 'script' ? 0 : 1)));
  }

  /** @type {(subject: Subject, place: number, inputs: unknown[]) => number} A hash of what twins have in common. */
  keyOf(subject, place, inputs) {
    let key = mix(mix(1, subject.number), place);
    for (let i = 1; this.isExact && i < inputs.length; i++) {
      const input = inputs[i];
      if (typeof input === 'number') key = mix(key, input * 1021);
      else if (typeof input === 'string') key = mix(key, input.length * 65_599 + (input.charCodeAt(0) | 0));
    }
    return key >> 2;
  }

  /** @type {(key: number) => boolean} Chosen by the key, so that every run chooses the same calls. */
  isSampled(key) {
    return this.sample >= 1 || (key & 0xffffff) < this.sample * 0x1000000;
  }
}
