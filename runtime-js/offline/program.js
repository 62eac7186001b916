// The original or the candidate, as the Rust side prepared it.

import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { readJson } from './files.js';

/**
 * @typedef {object} Variable
 * @property {number} number Within its file.
 * @property {string} name
 * @property {number} scope -1 on the global object, -2 for an import.
 * @property {File} file
 * @property {string | null} id The recorded variable that it matches.
 * @property {boolean} atModuleScope
 * @property {Fn} [declares]
 */

/**
 * @typedef {object} Fn
 * @property {number} index Within the program.
 * @property {number} number Within its file.
 * @property {File} file
 * @property {number} scope The tracked scope around it.
 * @property {string | null} id The recorded function that it matches.
 * @property {string} label
 * @property {number[]} branches Program-wide numbers.
 */

/** The number in the comment that ends a hooked function's text. */
const END_MARK = /\/\*>\$\$(\d+)\.(\d+)\*\//y;
/** The hook that starts a function's body. */
const ENTRY = /\$\$(\d+)\.e\((\d+)/g;
/** The hooks that note an outer variable, and all those that a direct `eval` can see. */
const USE = /\$\$\d+\.v\([\w$]+,(\d+)\)|\$\$\d+\.evaluates\(\[([\d,]+)\]/g;

export class File {
  /** @type {Record<string, {text: string, script: Script}>} */
  compiled = {};
  /** @type {Map<number, Variable[]>} */
  scopes = new Map();
  /** @type {Map<number, {head: string, strict: boolean, text: string}> | null} */
  pieces = null;
  /** @type {Buffer | null} */
  bytes = null;
  /** @type {string | null} */
  text = null;

  /**
   * @param {Format.FileDescription} entry
   * @param {number} index
   * @param {Format.ProgramDescription} program
   * @param {number} firstBranch
   */
  constructor(entry, index, program, firstBranch) {
    const { functions, variables, moduleVariables, declarations, branches, stars } = entry.tables;
    this.entry = entry;
    this.index = index;
    this.firstBranch = firstBranch;
    this.branchCount = branches.length;
    this.stars = stars;
    /** @type {Fn[]} */
    this.functions = functions.map(([, , scope], number) => {
      const at = entry.firstFunction + number;
      return {
        index: at,
        number,
        file: this,
        scope,
        id: program.functions[at],
        label: program.labels[at],
        branches: [],
      };
    });
    /** @type {Variable[]} */
    this.variables = variables.map(([name, scope], number) => {
      return {
        number,
        name,
        scope,
        file: this,
        id: program.variables[entry.firstVariable + number],
        atModuleScope: false,
        declares: undefined,
      };
    });
    for (const number of moduleVariables) this.variables[number].atModuleScope = true;
    for (const [variable, fn] of declarations) this.variables[variable].declares = this.functions[fn];
    branches.forEach((fn, number) => this.functions[fn]?.branches.push(firstBranch + number));
    for (const variable of this.variables) {
      if (!this.scopes.has(variable.scope)) this.scopes.set(variable.scope, []);
      this.scopes.get(variable.scope)?.push(variable);
    }
  }

  /** @type {(level: Format.Watch) => {text: string, script: Script}} Compiled once, and run in many realms. */
  code(level) {
    if (!this.compiled[level]) {
      const text = readFileSync(this.entry.code[level], 'utf8');
      this.compiled[level] = { text, script: new Script(text, { filename: this.entry.name }) };
    }
    return this.compiled[level];
  }

  /** @type {(fn?: Fn) => string} The text that the user wrote. */
  source(fn) {
    this.bytes ??= readFileSync(this.entry.source);
    if (!fn) return (this.text ??= this.bytes.toString());
    const [start, end] = this.entry.tables.functions[fn.number];
    return this.bytes.toString('utf8', start, end);
  }

  /** @type {(fn: Fn) => {head: string, strict: boolean, text: string}} A function's hooked text, to compile alone. */
  piece(fn) {
    if (!this.pieces) {
      this.pieces = new Map();
      const { text } = this.code('cases');
      const starts = new Map();
      for (const mark of text.matchAll(/\/\*<(\d+)(!?):([^/]*) \*\/|\/\*>\$\$\d+\.(\d+)\*\//g)) {
        if (mark[1]) starts.set(mark[1], mark);
        const start = starts.get(mark[4]);
        if (!start) continue;
        // Only an empty class has anything between its mark and its brace.
        const after = mark.index + mark[0].length;
        const end =
          text.indexOf(text.startsWith('static{', after) ? '}}' : '}', after) +
          (text.startsWith('static{', after) ? 2 : 1);
        this.pieces.set(Number(mark[4]), {
          head: start[3],
          strict: start[2] === '!',
          text: text.slice(start.index + start[0].length, end),
        });
      }
    }
    return /** @type {ReturnType<File['piece']>} */ (this.pieces.get(fn.number));
  }
}

export class Program {
  /** @type {File[]} */
  files = [];
  branchCount = 0;
  /** @type {Map<string, Fn>} */
  functionById = new Map();
  /** @type {Map<string, Variable>} */
  variableById = new Map();
  /** @type {Map<string, string>} The recorded id of each global that a script declares. */
  globalIds = new Map();
  /** @type {Set<string>} The names of all such globals, matched or not. */
  declaredGlobals = new Set();
  /** @type {Map<Fn, Variable[]>} */
  mentions = new Map();
  /** @type {(realm: import('./realm.js').OfflineRealm) => void} Gives a realm what the code needs beside its hooks. */
  prepare = () => {};

  /** @param {string} path */
  constructor(path) {
    /** @type {Format.ProgramDescription} */
    const json = readJson(path);
    this.path = path;
    this.scripts = json.scripts;
    this.extra = json.extra;
    this.properties = new Map(Object.entries(json.properties));
    this.privates = json.privates;
    this.undeclared = json.undeclared;
    for (const entry of json.files) {
      const file = new File(entry, this.files.length, json, this.branchCount);
      this.files.push(file);
      this.branchCount += file.branchCount;
      for (const fn of file.functions) if (fn.id !== null) this.functionById.set(fn.id, fn);
      for (const variable of file.variables) {
        if (variable.scope === -1) this.declaredGlobals.add(variable.name);
        if (variable.id === null || variable.scope === -2) continue;
        this.variableById.set(variable.id, variable);
        if (variable.scope === -1) this.globalIds.set(variable.name, variable.id);
      }
    }
    this.functions = this.files.flatMap((file) => file.functions);
    /** The names that some file uses and does not declare. */
    this.freeNames = new Set(json.files.flatMap(({ tables }) => tables.freeNames.map(({ name }) => name)));
  }

  /** @type {(value: object) => Fn | undefined} */
  functionOf(value) {
    const text = Function.prototype.toString.call(value);
    END_MARK.lastIndex = text.lastIndexOf('/*>$$');
    const mark = END_MARK.exec(text);
    return mark ? this.files[Number(mark[1])]?.functions[Number(mark[2])] : undefined;
  }

  /** @type {(value: Function) => number[]} A function and all those in its text. */
  functionsIn(value) {
    const entries = [...Function.prototype.toString.call(value).matchAll(ENTRY)];
    return entries.flatMap(([, file, number]) => this.files[Number(file)]?.functions[Number(number)]?.index ?? []);
  }

  /** @type {(fn: Fn) => Variable[]} The variables that a function's text, or that of one inside it, uses from further out. */
  mentionedBy(fn) {
    let found = this.mentions.get(fn);
    if (!found) {
      const { text } = fn.file.piece(fn);
      const inner = new Set([...text.matchAll(/\$\$\d+\.scope\((\d+),/g)].map((match) => Number(match[1])));
      const lists = [...text.matchAll(USE)].map(([, one, many]) => one ?? many);
      const numbers = new Set(lists.flatMap((list) => list.split(',').map(Number)));
      found = [...numbers]
        .map((number) => fn.file.variables[number])
        .filter(({ scope }) => scope >= 0 && !inner.has(scope));
      this.mentions.set(fn, found);
    }
    return found;
  }
}

/** @type {Program | undefined} */
let last;

/** @type {(path: string) => Program} */
export const loadProgram = (path) => (last = last?.path === path ? last : new Program(path));
