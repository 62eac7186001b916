// Makes a closure of today's code from a recorded one, without running the function that made it.

import { Cell, Closure, UNSET } from '../offline/scopes.js';
import { entryOf, indexIn } from '../value/encode.js';

/** @typedef {import('../offline/program.js').Fn} Fn */
/** @typedef {import('../offline/program.js').Variable} Variable */

const RECEIVER_ALIAS = /:(that|self|me|_this\d*)$/;

/** A recorded scope, in the form that today's hooks expect of a scope. */
export class RecordedScope {
  serial = 0;
  /** @type {Map<unknown, Cell | undefined>} */
  cells = new Map();

  /**
   * @param {import('./decode.js').Decoder} decoder
   * @param {Format.Value | undefined} ref
   */
  constructor(decoder, ref) {
    this.decoder = decoder;
    this.ref = ref;
    this.node = decoder.nodeAt(ref);
  }

  /** @type {(variable: Variable) => Cell} */
  cell(variable) {
    let cell = this.cells.get(variable);
    if (!cell) this.cells.set(variable, (cell = this.find(variable) ?? this.unknown(variable)));
    return cell;
  }

  /** @type {(variable: Variable) => Cell | undefined} */
  find(variable) {
    const { decoder, ref, node } = this;
    const { id } = variable;
    const { pairing } = decoder.booted;
    const index = indexIn(ref, 'b');
    if (id !== null && Object.hasOwn(node?.vars ?? {}, id))
      return (index < 0 ? undefined : pairing.cell(index, id)) ?? this.stored(id);
    const anchors = pairing.anchors.get(index);
    const live = anchors?.map((anchor) => anchor.cell(variable)).find(Boolean);
    return (
      live ?? (node?.parent ? decoder.scope(node.parent).find(variable) : decoder.booted.session.onlyCell(variable))
    );
  }

  /** @returns {unknown} The value of a `var that = this` that today's code no longer has, or UNSET. */
  formerReceiver() {
    const { variableById } = this.decoder.booted.session.program;
    const id = Object.keys(this.node?.vars ?? {}).find((name) => RECEIVER_ALIAS.test(name) && !variableById.has(name));
    if (id) return this.stored(id).get();
    return this.node?.parent ? this.decoder.scope(this.node.parent).formerReceiver() : UNSET;
  }

  /** @type {(id: string) => Cell} A variable that lives only in this case. */
  stored(id) {
    const known = this.cells.get(id);
    if (known) return known;
    const recorded = entryOf(this.node?.vars, id);
    /** @type {{value: unknown} | undefined} */
    let held;
    const cell = new Cell(
      id,
      this,
      () =>
        (held ??= {
          value: recorded === undefined ? undefined : this.decoder.aside(() => this.decoder.decode(recorded)),
        }).value,
      (value) => (held = { value }),
    );
    this.cells.set(id, cell);
    return cell;
  }

  /** @type {(variable: Variable) => Cell} One that the recorded call did not read. Writing it is harmless; reading it is a guess. */
  unknown(variable) {
    const { decoder } = this;
    /** @type {unknown} */
    let value = variable.declares ? undefined : UNSET;
    const get = () => (value ??= variable.declares && makeClosure(decoder, variable.declares, this));
    return new Cell(null, this, get, (next) => (value = next));
  }
}

/** @type {WeakMap<object, Map<Fn, Function>>} For each realm. */
const factories = new WeakMap();

/** @type {(session: import('../offline/session.js').Session, fn: Fn) => Function} */
function factoryOf({ realm }, fn) {
  if (!factories.has(realm)) factories.set(realm, new Map());
  const made = /** @type {Map<unknown, Function>} */ (factories.get(realm));
  if (!made.has(fn)) {
    const { head, strict, text } = fn.file.piece(fn);
    const hooks = `$$${fn.file.index}`;
    // The hooks are parameters, so that they need no lookup through `with`.
    const body = `${strict ? "'use strict';" : ''}return [${head}${text}${head.startsWith('{') ? '}' : ''}][0]`;
    // V8 compiles a function in parentheses at once. The maker is always called, and many a closure never.
    made.set(
      fn,
      realm.own.Function('$$outer', `with ($$outer) return (function (${hooks}, ${hooks}_${fn.scope}) {${body}})`),
    );
  }
  return /** @type {Function} */ (made.get(fn));
}

const standsIn = new WeakSet();

/** @type {(realm: import('../value/language.js').Realm) => Function} Can follow `extends`, also as `mix(a.B)`. */
function anyParent({ own }) {
  /** @type {Function} */
  const parent = new Proxy(own.Object, {
    get: (target, key) => (key in target || typeof key === 'symbol' ? Reflect.get(target, key) : parent),
    apply: () => parent,
  });
  standsIn.add(parent);
  return parent;
}

/** Under this key, the object of a closure's outer variables says whose they are. */
const OWNER = Symbol('owner');

/** @typedef {{[OWNER]: {scope: RecordedScope, isDefining: boolean}}} Outer */

/** @type {(variable: Variable) => PropertyDescriptor & ThisType<Outer>} */
const accessorsFor = (variable) => ({
  get() {
    const { scope, isDefining } = this[OWNER];
    const value = scope.cell(variable).get();
    if (value !== UNSET) return value;
    const { realm, monitor } = scope.decoder.booted.session;
    if (isDefining) return anyParent(realm);
    const message = `it reads the variable ${variable.name}, whose value at this call was not recorded`;
    return monitor.stop({ cause: 'stub', message });
  },
  set(value) {
    this[OWNER].scope.cell(variable).set(value);
  },
});

/**
 * What all closures of one function have in common.
 * @typedef {object} Surroundings
 * @property {object} variables An accessor for each outer variable.
 * @property {Variable | undefined} receiver The `this` of an arrow.
 * @property {string[]} heritage The other names after a class's `extends`. No function captures them.
 */

/** @type {WeakMap<Fn, Surroundings>} */
const surroundings = new WeakMap();

/** @type {(program: import('../offline/program.js').Program, fn: Fn) => Surroundings} */
function surroundingsOf(program, fn) {
  const known = surroundings.get(fn);
  if (known) return known;
  const { text } = fn.file.piece(fn);
  const isClass = text.startsWith('class');
  const names = new Set(isClass ? text.split('{', 1)[0].match(/(?<![\w$.])(?!\$\$)[\w$]+/g) : []);
  const inherited = isClass ? fn.file.variables.filter(({ name, scope }) => scope >= 0 && names.has(name)) : [];
  const variables = Object.create(null);
  let receiver;
  for (const variable of [...program.mentionedBy(fn), ...inherited]) {
    if (variable.name === 'this') receiver = variable;
    else if (!(variable.name in variables)) Object.defineProperty(variables, variable.name, accessorsFor(variable));
  }
  const found = { variables, receiver, heritage: [...names].filter((name) => !(name in variables)) };
  surroundings.set(fn, found);
  return found;
}

/** @type {(fn: Fn, scope: RecordedScope, receiver: Variable) => unknown} */
function receiverAround(fn, scope, receiver) {
  const recorded = scope.cell(receiver).get();
  const self = recorded === UNSET ? scope.formerReceiver() : recorded;
  return self === UNSET ? scope.decoder.stub('object', `the receiver around ${fn.label}`) : self;
}

/**
 * @param {import('./decode.js').Decoder} decoder
 * @param {Fn} fn
 * @param {RecordedScope} scope
 * @param {() => unknown} [above] Where `super` leads.
 * @returns {Function}
 */
export function makeClosure(decoder, fn, scope, above) {
  const { session } = decoder.booted;
  const { head, text } = fn.file.piece(fn);
  const { variables, receiver, heritage } = surroundingsOf(session.program, fn);
  // A class evaluates its heritage now. The case sets the true one afterwards.
  const owner = { scope, isDefining: text.startsWith('class') };
  const outer = Object.create(variables);
  outer[OWNER] = owner;
  for (const name of heritage) if (!(name in session.realm.global)) outer[name] = anyParent(session.realm);
  const self = receiver && receiverAround(fn, scope, receiver);
  const made = Reflect.apply(factoryOf(session, fn)(outer), self, [session.hooks[fn.file.index], scope]);
  owner.isDefining = false;
  // The case sets the true parent if the call needs one.
  if (standsIn.has(Object(Reflect.getPrototypeOf(made)))) Reflect.setPrototypeOf(made, session.realm.own.Object);
  const closure = head.startsWith('{') ? made.method : made;
  if (above) decoder.later(() => Reflect.setPrototypeOf(made, Object(above())));
  Closure.stamp(closure, scope);
  return closure;
}
