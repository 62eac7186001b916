// The names that mean something on the browser's objects or the language's, whatever the app does.

import { ATTRIBUTES, METHODS } from './idl-names.js';

/** @type {(list: string, name: string) => boolean} */
const has = (list, name) => ` ${list} `.includes(` ${name} `);

/** @type {(session: import('./session.js').Session, name: string) => boolean} */
export const isPlatformMethod = ({ realm }, name) =>
  has(METHODS, name) || [...realm.builtins.keys()].some((builtin) => builtin.endsWith(`.${name}`));

/** @type {(name: string) => boolean} An iterator's result has `done`. */
export const isPlatformProperty = (name) => has(ATTRIBUTES, name) || name === 'done';
