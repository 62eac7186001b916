// Scopes and variables as values, and what each function closes over.

/** The value of a variable in its dead zone, or of a global that does not exist. */
export const UNSET = Symbol('unset');

/** One variable of one scope. */
export class Cell {
  /** For whoever is noting cells, to tell whether it has seen this one. */
  mark = -1;
  atModuleScope = false;

  /**
   * @param {string | null} id The recorded variable that it stands for.
   * @param {AnyScope | null} scope Null for a global.
   * @param {() => unknown} get
   * @param {(value: unknown) => void} set
   */
  constructor(id, scope, get, set) {
    this.id = id;
    this.scope = scope;
    this.get = get;
    this.set = set;
  }
}

/** @typedef {{serial: number, parent?: AnyScope | null, cell(variable: import('./program.js').Variable): Cell | undefined}} AnyScope */

/** A scope that the running code made. */
export class Scope {
  /** @type {Map<number, Cell> | null} */
  cells = null;

  /**
   * @param {import('./program.js').File} file
   * @param {number} id
   * @param {AnyScope | null} parent
   * @param {(number: number, write?: boolean, value?: unknown) => unknown} access
   * @param {number} serial
   */
  constructor(file, id, parent, access, serial) {
    this.file = file;
    this.id = id;
    this.parent = parent;
    this.access = access;
    this.serial = serial;
  }

  /** @type {(variable: import('./program.js').Variable) => Cell | undefined} */
  cell(variable) {
    if (variable.scope !== this.id || variable.file !== this.file) return this.parent?.cell(variable);
    return this.cells?.get(variable.number) ?? this.open(variable);
  }

  /** @type {(variable: import('./program.js').Variable) => Cell} */
  open({ id, number, atModuleScope }) {
    const get = () => {
      try {
        return this.access(number);
      } catch {
        return UNSET;
      }
    };
    const set = (/** @type {unknown} */ value) => {
      try {
        if (value !== UNSET) this.access(number, true, value);
      } catch {
        // A constant that the code assigns to keeps its value; the caller sees that by reading it.
      }
    };
    const cell = new Cell(id, this, get, set);
    cell.atModuleScope = atModuleScope;
    (this.cells ??= new Map()).set(number, cell);
    return cell;
  }
}

/** @type {(global: object, name: string, id: string, ofHost: Set<PropertyKey>) => Cell} */
export function globalCell(global, name, id, ofHost) {
  const get = () => {
    const found = ofHost.has(name) ? undefined : Reflect.getOwnPropertyDescriptor(global, name);
    return found && 'value' in found ? found.value : UNSET;
  };
  /** @type {(value: unknown) => void} */
  const set = (value) =>
    void (value === UNSET
      ? Reflect.deleteProperty(global, name) || Reflect.set(global, name, undefined)
      : Reflect.set(global, name, value));
  return new Cell(id, null, get, set);
}

/** @type {(accessors: object, name: string, id: string) => Cell} */
export function accessorCell(accessors, name, id) {
  const get = () => {
    try {
      return Reflect.get(accessors, name);
    } catch {
      return UNSET;
    }
  };
  /** @type {(value: unknown) => void} */
  const set = (value) => {
    try {
      Reflect.set(accessors, name, value);
    } catch {
      // A constant, or one in its dead zone, takes no value.
    }
  };
  return new Cell(id, null, get, set);
}

/** A constructor that returns its argument lets a subclass put a private field on any object, which is quicker than a WeakMap. */
class Existing {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

export class Closure extends Existing {
  #scope;
  #home;

  /**
   * @param {Function} fn
   * @param {AnyScope} scope
   * @param {object} [home] The object whose method it is, where `super` starts.
   */
  constructor(fn, scope, home) {
    super(fn);
    this.#scope = scope;
    this.#home = home;
  }

  /** @type {(fn: unknown, scope: AnyScope, home?: object) => void} */
  static stamp(fn, scope, home) {
    if (typeof fn === 'function' && !(#scope in fn)) new Closure(fn, scope, home);
  }

  /** @type {(holder: object, scope: AnyScope) => void} */
  static stampMembers(holder, scope) {
    for (const key of Reflect.ownKeys(holder)) {
      const { value, get, set } = /** @type {PropertyDescriptor} */ (Reflect.getOwnPropertyDescriptor(holder, key));
      Closure.stamp(value ?? get, scope, holder);
      if (set) Closure.stamp(set, scope, holder);
    }
  }

  /** @type {(fn: object) => AnyScope | undefined} */
  static scopeOf = (fn) => (#scope in fn ? fn.#scope : undefined);

  /** @type {(fn: object) => object | undefined} */
  static homeOf = (fn) => (#scope in fn ? fn.#home : undefined);
}
