// Walks the recorded boot heap beside today's. That finds today's object for each recorded one, by any path that still
// leads to it, and is the boot test. The comparison is that of cases, but code may come, go and change its form.

import { Findings } from '../compare/findings.js';
import { excuseForFunction } from '../compare/functions.js';
import { Place } from '../compare/place.js';
import { Printer } from '../compare/print.js';
import { Comparison, isCallable, isEqual } from '../compare/structure.js';
import { codeOf } from '../offline/details.js';
import { nodeOf } from '../offline/heap.js';
import { isEitherNothing } from '../offline/nothings.js';
import { Closure, UNSET } from '../offline/scopes.js';
import { calledBack } from '../offline/standards.js';
import { Encoder, entryOf, indexIn, tagOf } from '../value/encode.js';

/** @typedef {Format.Value} Value */
/** @typedef {import('../offline/heap.js').Entry} Entry */
/** @typedef {import('../offline/scopes.js').Cell} Cell */

/**
 * @typedef {object} BootDifference
 * @property {Format.DifferenceKind} kind
 * @property {Place} place
 * @property {string} recorded
 * @property {string} replayed
 * @property {string} spot The node, or -1 for the globals, and the key.
 * @property {object} [object] Today's, where the words show only part of it.
 */

/** A scope can be seen from many closures, and a few of them are enough to find its variables. */
const MOST_ANCHORS = 4;
const MODULE_MARKERS = ['__esModule', '@@Symbol.toStringTag'];

/** @type {(node: Pick<Format.Node, 'props'>) => boolean} A bundler's `exports`, or a module's namespace. */
const isModule = ({ props }) =>
  entryOf(props, '__esModule') !== undefined || props?.['@@Symbol.toStringTag'] === 'Module';

/** @type {(node: Format.Node) => Format.Node} */
function withoutPrototype(node) {
  const { prototype: _, ...props } = node.props ?? {};
  return { ...node, props };
}

export class BootPairing extends Comparison {
  /** @type {(object | undefined)[]} Today's object for each node. */
  objects = [];
  /** @type {Place[]} How each node was first reached. */
  places = [];
  /** @type {Map<number, import('../offline/scopes.js').AnyScope[]>} For each recorded scope, today's scopes that can see its variables. */
  anchors = new Map();
  /** @type {BootDifference[]} */
  differences = [];
  /** @type {Set<number | string | null>} Every node and variable with a difference. */
  differing = new Set();
  /** @type {Map<import('../offline/program.js').Fn, string>} Functions that only their place in the heap could match. */
  learnt = new Map();
  /** @type {Map<Cell, Value>} The variables that have no value today, with the recorded one. */
  unset = new Map();
  /** @type {Map<number, Set<string>>} For each recorded scope, the variables that have yet to be compared. */
  uncompared = new Map();
  /** @type {import('../offline/lost-methods.js').Dropped[]} The methods that only the recorded boot left. */
  dropped = [];
  /** @type {number[]} */
  queue = [];
  /** The node that is being compared, or -1. */
  at = -1;
  /** Whether the host calls the function that is being compared, later on the tape. */
  isCalledBack = false;

  /**
   * @param {import('../offline/session.js').Session} session
   * @param {import('../offline/heap.js').Heap} heap
   * @param {Format.StoredBoot} stored
   * @param {import('../compare/tolerance.js').Tolerance} tolerance
   */
  constructor(session, heap, stored, tolerance) {
    const { context, membrane, tape } = session;
    /** @type {(object: object) => Value} Today's objects go by their index in the heap. */
    const refer = (object) => {
      const host = membrane.hosts.get(object);
      return host ? ['h', host.id] : ['new', heap.objects.get(object)?.index ?? -1];
    };
    const encoder = new Encoder(context, refer);
    const recorded = new Printer({ boot: stored.nodes, bootPath: (index) => this.pathOf(index), tape });
    const replayed = new Printer({
      new: { at: (index) => heap.entries[index] && this.nodeToday(heap.entries[index]) },
      tape,
    });
    super(new Findings(), tolerance, recorded, replayed);
    this.renames = session.program.properties;
    this.session = session;
    this.heap = heap;
    this.stored = stored;
    this.encoder = encoder;
    this.unsteady = new Set(stored.unsteady);
  }

  run() {
    const { session, heap, stored, encoder } = this;
    for (const entry of heap.entries)
      if (entry.snapshot.kind === 'host') entry.ref = ['h', indexIn(encoder.value(entry.object), 'h')];
    for (const [id, value] of Object.entries(stored.globals)) this.variable(-1, id, value);
    stored.nodes.forEach((node, index) => node.kind === 'scope' && this.scopeVariables(index));
    for (const [name, value] of Object.entries(stored.callbacks)) {
      // An effect that today's boot does not have is a difference already.
      if (!heap.callbacks.has(name)) continue;
      this.isCalledBack = calledBack(session.tape).has(name.slice('app '.length));
      this.value(
        value,
        encoder.value(heap.callbacks.get(name)),
        Place.root(`what the host was handed at step ${name.split(' ')[1]}`, name),
      );
    }
    this.isCalledBack = false;
    this.hosts();
    for (const name of new Set([...Object.keys(stored.builtins ?? {}), ...heap.builtins.keys()])) {
      const today = heap.builtins.get(name);
      const change = (today && encoder.change(today.before, today.after)) ?? {};
      this.change(stored.builtins?.[name] ?? {}, change, Place.root(name));
    }
    this.walk();
    this.pairByIdentity();
  }

  /** What the app has added to the host's objects. */
  hosts() {
    const { session, heap, stored } = this;
    for (const [id, index] of Object.entries(stored.hosts)) {
      const { proxy } = session.port.values.host(Number(id));
      this.objects[index] = proxy;
      this.places[index] = Place.root(`host object ${id}`);
      if (heap.objects.has(proxy)) this.queue.push(index);
    }
    for (const entry of heap.entries) {
      const id = indexIn(entry.ref, 'h');
      if (id < 0 || entry.snapshot.keys.length === 0 || id in stored.hosts) continue;
      this.properties({}, this.nodeToday(entry), Place.root(`host object ${id}`));
    }
  }

  walk() {
    for (const index of this.queue) {
      this.at = index;
      const entry = /** @type {Entry} */ (this.heap.objects.get(Object(this.objects[index])));
      const recorded = this.stored.nodes[index];
      const today = nodeOf(this.encoder, entry);
      // The two functions were compared as they were paired.
      if (recorded.id !== undefined) today.id = recorded.id;
      if (recorded.id && this.isResumable(entry))
        this.node(withoutPrototype(recorded), withoutPrototype(today), this.places[index]);
      else this.node(recorded, today, this.places[index]);
    }
    this.at = -1;
    this.queue = [];
  }

  /** @type {(entry: Entry) => boolean} Carving makes a plain function of an async one or a generator, with another `prototype`. */
  isResumable({ object }) {
    const fn = this.session.program.functionOf(object);
    return !!fn && fn.number in fn.file.entry.tables.kinds;
  }

  /** @type {(entry: Entry) => Format.Node} To be shown. */
  nodeToday(entry) {
    const node = nodeOf(this.encoder, entry);
    return node.kind === 'function' ? { ...node, id: this.session.program.functionOf(entry.object)?.id } : node;
  }

  /** A function that exists once on each side needs no path, and may lead to more. */
  pairByIdentity() {
    const { program } = this.session;
    /** @type {Map<string, number>} */
    const unpaired = new Map();
    this.stored.nodes.forEach(({ id }, index) => {
      if (id && this.objects[index] === undefined) unpaired.set(id, unpaired.has(id) ? -1 : index);
    });
    if (unpaired.size === 0) return;
    /** @type {Map<string, Entry | undefined>} */
    const found = new Map();
    for (const entry of this.heap.entries) {
      const id =
        entry.ref === null && entry.snapshot.kind === 'function' ? program.functionOf(entry.object)?.id : undefined;
      if (id && Number(unpaired.get(id)) >= 0) found.set(id, found.has(id) ? undefined : entry);
    }
    for (const [id, entry] of found) if (entry) this.pair(Number(unpaired.get(id)), entry, Place.root(id));
    this.walk();
  }

  /** @type {(scope: number, id: string) => Cell | undefined} Today's cell for a recorded variable. */
  cell(scope, id) {
    const { session } = this;
    const variable = session.program.variableById.get(id);
    if (!variable) return id.startsWith('window.') ? session.global(id.slice('window.'.length)) : undefined;
    for (const anchor of this.anchors.get(scope) ?? []) {
      const cell = anchor.cell(variable);
      if (cell) return cell;
    }
    return session.onlyCell(variable);
  }

  /** @type {(index: number) => void} */
  scopeVariables(index) {
    const { vars = {} } = this.stored.nodes[index];
    if (!this.uncompared.has(index)) this.uncompared.set(index, new Set(Object.keys(vars)));
    for (const id of this.uncompared.get(index) ?? []) this.variable(index, id, vars[id]);
  }

  /** @type {(scope: number, id: string, recorded: Value) => void} */
  variable(scope, id, recorded) {
    const cell = this.cell(scope, id);
    // Another closure may yet lead to its scope.
    if (!cell && this.session.program.variableById.has(id)) return;
    this.uncompared.get(scope)?.delete(id);
    const value = cell ? cell.get() : UNSET;
    if (cell && (value === UNSET || value === undefined)) this.unset.set(cell, recorded);
    // A variable that is gone was a name, not behaviour, unless something still needs it.
    if (value === UNSET) return void this.tolerance.lenient('one-sided-variable');
    const today = this.encoder.value(value);
    if (recorded === today) return;
    const outer = this.at;
    this.at = -1;
    if (this.isOtherNothing(id, recorded, value)) this.valuesDiffer('other-kind', recorded, today, Place.root(id, id));
    else this.value(recorded, today, Place.root(id, id));
    this.at = outer;
  }

  /** @type {(id: string, recorded: Value, today: unknown) => boolean} Where no code tells them apart, `null` for `undefined` is only a new form. */
  isOtherNothing(id, recorded, today) {
    const { program } = this.session;
    const isSwapped = recorded === null ? today === undefined : tagOf(recorded) === 'u' && today === null;
    const name = program.variableById.get(id)?.name ?? id.slice('window.'.length);
    return isSwapped && isEitherNothing(program, name, today === null ? undefined : null);
  }

  /** @type {Comparison['scopes']} A function leads to its variables, wherever today's code keeps them. */
  scopes(a) {
    const anchor = Closure.scopeOf(Object(this.objects[this.at]));
    for (let index = indexIn(a, 'b'); anchor && index >= 0; index = indexIn(this.stored.nodes[index].parent, 'b')) {
      const anchors = this.anchors.get(index) ?? [];
      if (anchors.includes(anchor) || anchors.length >= MOST_ANCHORS) break;
      this.anchors.set(index, [...anchors, anchor]);
      this.scopeVariables(index);
    }
  }

  /** @type {Comparison['references']} */
  references(a, b, place) {
    const index = indexIn(a, 'b');
    const entry = this.heap.entries[indexIn(b, 'new')];
    if (entry && this.objects[index] === entry.object) return;
    const node = this.stored.nodes[index];
    if (this.isCode(a) && this.isCode(b)) return this.functions(a, b, place);
    if (!node || !entry || (node.kind ?? 'object') !== entry.snapshot.kind)
      return this.valuesDiffer('other-kind', a, b, place);
    if (this.objects[index] !== undefined || entry.ref !== null) return this.valuesDiffer('aliasing', a, b, place);
    this.pair(index, entry, place);
  }

  /** @type {(index: number, entry: Entry, place: Place) => void} */
  pair(index, entry, place) {
    this.objects[index] = entry.object;
    this.places[index] = place;
    entry.ref = ['b', index];
    this.queue.push(index);
  }

  /** @type {(value: Value | undefined) => boolean} On either side. */
  isCode(value) {
    const tag = tagOf(value);
    if (tag === 'new') return typeof this.heap.entries[indexIn(value, 'new')]?.object === 'function';
    if (tag === 'l') return typeof this.session.realm.builtins.get(`${Object(value)[1]}`) === 'function';
    return tag === 'accessor' || (tag === 'b' && this.isCallableNode(indexIn(value, 'b')));
  }

  /** @type {(index: number) => boolean} */
  isCallableNode(index) {
    const node = this.stored.nodes[index];
    return isCallable(node) || (node.kind === 'proxy' && this.isCode(node.parts?.[0]));
  }

  /** @type {(value: Value | undefined) => string | null} Of a recorded function, or of what it is bound to. */
  recordedId(value) {
    const node = this.recorded.nodeAt(value);
    return node?.kind === 'bound' ? this.recordedId(node.parts?.[0]) : (node?.id ?? null);
  }

  /** @type {(a: Value, b: Value, place: Place) => void} For two functions that are not a pair yet. */
  functions(a, b, place) {
    const { program } = this.session;
    const index = indexIn(a, 'b');
    const entry = this.heap.entries[indexIn(b, 'new')];
    const id = this.recordedId(a);
    const fn = codeOf(this.session, entry?.object);
    const recordedExists = id === null ? index < 0 : program.functionById.has(id);
    const isSameKind = this.stored.nodes[index]?.kind === entry?.snapshot.kind;
    if (isSameKind && id && fn?.id === null && !recordedExists && !this.learnt.has(fn)) {
      this.learnt.set(fn, id);
      this.tolerance.lenient('unmatched-function');
    }
    const idToday = fn ? (fn.id ?? this.learnt.get(fn)) : null;
    if (isSameKind && idToday === id) {
      if (this.objects[index] === undefined && entry.ref === null) this.pair(index, entry, place);
      else this.sameCodeTwice(index, entry, place);
      return;
    }
    const excuse = excuseForFunction({
      recordedExists,
      todayIsKnown: !!idToday && idToday !== id,
      isCalled: this.isCalledBack,
    });
    if (excuse) this.tolerance.lenient(excuse);
    else this.valuesDiffer('other-function', a, b, place);
  }

  /** @type {(index: number, entry: Entry, place: Place) => void} One of the two has another partner. One closure may serve for two only if it captures nothing of its own. */
  sameCodeTwice(index, entry, place) {
    const { program } = this.session;
    const fn = program.functionOf(entry.object);
    const partner = this.objects[index];
    const isAlike =
      fn &&
      (!partner || Closure.scopeOf(partner) === Closure.scopeOf(entry.object)) &&
      this.scopeOfNode(index) === this.scopeOfNode(indexIn(entry.ref, 'b'), index);
    if (isAlike || (fn && program.mentionedBy(fn).every(({ atModuleScope }) => atModuleScope)))
      this.tolerance.lenient('lifted-closure');
    else this.valuesDiffer('aliasing', ['b', index], ['new', entry.index], place);
  }

  /** @type {(index: number, otherwise?: number) => number} */
  scopeOfNode(index, otherwise = index) {
    return indexIn(this.stored.nodes[index < 0 ? otherwise : index].scope, 'b');
  }

  /** @type {Comparison['accessors']} A module's exports are getters, and a bundle's often are not. */
  accessors(a, b, place) {
    const id = this.recordedId(a);
    if (id && this.hasBecomeGetter(id, b))
      this.dropped.push({ key: `${place.key}`, holder: this.objects[this.at], isGetter: true });
    if (tagOf(a) !== tagOf(b)) return void this.tolerance.lenient('accessor-for-data');
    const [x, y] = [a, b].map((value) => /** @type {Value[]} */ (value));
    // The getters of a namespace have no hooks.
    if (
      this.isCode(y[1]) &&
      !codeOf(this.session, this.heap.entries[indexIn(y[1], 'new')]?.object) &&
      this.recordedId(x[1])
    )
      this.tolerance.lenient('module-marker');
    else super.accessors(a, b, place);
  }

  /** @type {(id: string, accessor: Value) => boolean} A getter may also hand that function out. */
  hasBecomeGetter(id, accessor) {
    const today = this.session.program.functionById.get(id);
    const getter = this.heap.entries[indexIn(Object(accessor)[1], 'new')]?.object;
    return !!this.objects[this.at] && (!today || today === codeOf(this.session, getter));
  }

  /** @type {Comparison['oneSided']} */
  oneSided(a, b, place, holderA, holderB) {
    const excuse = this.excuseForKey(a, b, `${place.key}`, isModule(holderA) || isModule(holderB));
    if ((excuse === 'helper' || (!excuse && this.isCode(a))) && b === undefined)
      this.dropped.push({ key: `${place.key}`, holder: this.objects[this.at] });
    if (excuse) this.tolerance.lenient(excuse);
    else super.oneSided(a, b, place, holderA, holderB);
  }

  /** @type {(a: Value | undefined, b: Value | undefined, key: string, isOfModule: boolean) => Format.Leniency | undefined} For a key that one side lacks. */
  excuseForKey(a, b, key, isOfModule) {
    if (isOfModule && MODULE_MARKERS.includes(key)) return 'module-marker';
    if (key === 'prototype' || (key === 'constructor' && this.isCode(a ?? b))) return 'function-form';
    if (!this.isCode(a ?? b)) return undefined;
    // A function that is still there has been taken out of its place.
    const id = this.recordedId(a);
    return id && this.session.program.functionById.has(id) && !isOfModule ? undefined : 'helper';
  }

  /** @type {Comparison['write']} Only a built-in is compared by how it has changed. */
  write(a, b, place) {
    const excuse = (a === undefined || b === undefined) && this.excuseForKey(a, b, `${place.key}`, false);
    if (excuse === 'helper' && b === undefined) this.dropped.push({ key: `${place.key}` });
    if (excuse) this.tolerance.lenient(excuse);
    else super.write(a, b, place);
  }

  /** @type {Comparison['excuseForLayout']} A class holds its methods otherwise than a constructor's prototype does. */
  excuseForLayout(key, a, b) {
    if (isModule(a) || isModule(b)) return 'module-marker';
    return key === 'prototype' || this.isCode(a.props?.[key]) || this.isCode(b.props?.[key])
      ? 'function-form'
      : undefined;
  }

  /** @type {Comparison['prototypes']} */
  prototypes(a, b, place) {
    if (isEqual(a.proto, b.proto)) return;
    const isLinked = a.proto !== undefined && b.proto !== undefined;
    // A class inherits from its parent, and an async function from `AsyncFunction`.
    if (isCallable(a) && !(isLinked && tagOf(a.proto) === 'b' && tagOf(b.proto) === 'new'))
      this.tolerance.lenient('function-form');
    else if (isModule(a) || isModule(b)) this.tolerance.lenient('module-marker');
    else if (isLinked) this.value(a.proto ?? null, b.proto ?? null, place.at('__proto__'));
    else this.nodesDiffer('other-kind', a, b, place.at('__proto__'));
  }

  /** @type {Comparison['lengthsDiffer']} */
  lengthsDiffer(a, b, place) {
    this.differ('length', place.at('length'), `${a.items?.length ?? 0}`, `${b.items?.length ?? 0}`);
  }

  /** @type {Comparison['valuesDiffer']} */
  valuesDiffer(kind, a, b, place) {
    const count = this.differences.length;
    super.valuesDiffer(kind, a, b, place);
    if (this.differences.length > count) this.differences[count].object = this.heap.entries[indexIn(b, 'new')]?.object;
  }

  /** @type {Comparison['differ']} All are kept, since `accept` takes them together. */
  differ(kind, place, recorded, replayed) {
    const isOwnPlace = place === this.places[this.at];
    const key = isOwnPlace
      ? ''
      : (place.key ?? (place.parent === this.places[this.at] ? `${place.words}` : place.parent?.key));
    const spot = `${this.at} ${key}`;
    // Version 1 has one word for all that an object holds outside its properties.
    if (this.unsteady.has(spot) || (kind === 'primitive' && !place.key && this.unsteady.has(`${this.at} content`)))
      return void this.tolerance.lenient('unsteady');
    this.differing.add(this.at < 0 ? `${key}` : this.at);
    this.differences.push({ kind, place, recorded, replayed, spot });
  }

  /** @type {(index: number) => string} */
  pathOf(index) {
    return this.places[index]?.describe() ?? 'an object from boot';
  }
}
