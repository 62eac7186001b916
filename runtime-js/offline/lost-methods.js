// A method may go, as dead code does. But code that no state runs may still call it.

import { types } from 'node:util';
import { isObject, ownValue, propertyOf } from '../value/builtins.js';
import { attributesAt } from './attributes.js';
import { codeOf } from './details.js';
import { memberOf } from './exports.js';
import { isAssigned, isInComment, isKey, isMember, mentionsIn, mentionsOf } from './mentions.js';
import { SELF, SHORT, lineOf, mayBeParameter, methodText, partsAt, pathBefore, valuesAt } from './paths.js';
import { isPlatformMethod, isPlatformProperty } from './platform.js';

/** @typedef {import('./mentions.js').Mention} Mention */
/** @typedef {import('./session.js').Session} Session */
/**
 * @typedef {object} Dropped
 * @property {string} key
 * @property {object} [holder] Today's object, unless it is a built-in.
 * @property {boolean} [isGetter] It has become one.
 */

const CALLS = /^(?:\(|\.(?:apply|bind|call)\()/;
const GIVES_FUNCTION = /\breturn\b[^;]*?(?:\bfunction\b|\.bind\()|\breturn (?:async )?(?:\([^()]*\)|[\w$]+) ?=>/;
const TEXT_IN_TABLE = /:\s*['"]([\w$]+)['"]/g;
const STARTS_FUNCTION = /^\s*[:=]\s*(?:async )?(?:function\b|(?:\([^()]*\)|[\w$]+) ?=>)/;
/** Captures what a pattern takes apart. */
const ENDS_PATTERN = /^[\w$\s,:]*\}\s*=\s*([\w$.]+)/;

/** @type {(mention: Mention) => boolean} Whether code asks if there is one. */
function isAskedFor(mention) {
  const { before, after } = mention;
  if (!isMember(mention)) return /^['"] in /.test(after);
  const isTested = /(?:typeof |isFunction\(|\bif ?\(|!|&&|\|\|)\s*[\w$.]+$/.test(before) && !CALLS.test(after);
  return isTested || /^\s*(?:&&|\|\||\?|[!=]==?)/.test(after);
}

/** @type {(mention: Mention) => boolean} As a key, a text, a field or an export, unless a function of that name stands there. */
function mayGiveKey(mention) {
  const { before, after } = mention;
  if (STARTS_FUNCTION.test(after) || ENDS_PATTERN.test(after)) return false;
  const isShorthand = /[{,]\s*$/.test(before) && /^\s*[,}]/.test(after);
  const isSet = isAssigned(mention) && !/\b(?:const|let|var) $/.test(before);
  return isKey(mention) || isShorthand || isSet || /(?:['"]|\bexport (?:\w+ )+)$/.test(before);
}

/** @type {(session: Session, key: string) => Mention[]} In the scripts, and in the handlers of the markup. */
function mentionsInCode({ program, tape }, key) {
  const attributes = [tape.boot, tape.steps.length].flatMap((end) => attributesAt(tape, end));
  const inMarkup = attributes.flatMap(({ source }) => [...mentionsIn(source, key, -1)]);
  const isCode = (/** @type {Mention} */ it) => !isInComment(it) && !/(?:\/\*[^*]*|\s\/\/.*)$/.test(it.before);
  return [...mentionsOf(program, key).filter(isCode), ...inMarkup];
}

/** The search for what still needs one method. */
class Search {
  /**
   * @param {Session} session
   * @param {Dropped} dropped
   * @param {Mention[]} mentions
   * @param {object[]} objects Today's, as far as they are known.
   */
  constructor(session, dropped, mentions, objects) {
    const { key, holder } = dropped;
    this.session = session;
    this.dropped = dropped;
    this.mentions = mentions;
    this.objects = objects.filter((object) => !types.isProxy(object));
    const owners = this.objects.filter((object) => object !== session.realm.global && Object.hasOwn(object, key));
    const members = owners.map((owner) => propertyOf(owner, key));
    const held = new Set(members.map(({ value, get }) => codeOf(session, get ?? value)));
    this.inTables = mentions.filter((mention) => this.isInTableOfMethods(mention));
    const isVariable = session.program.files.some(({ variables }) => variables.some(({ name }) => name === key));
    /** @type {(label: string) => boolean} */
    const isMethod = (label) => label.endsWith(`.${key}`) || (!isVariable && `>${label}`.endsWith(`>${key}`));
    /** Whether an object that is yet to be made may have the key. */
    this.mayCome =
      session.program.functions.some((fn) => isMethod(fn.label) && !held.has(fn)) ||
      mentions.some((mention) => mayGiveKey(mention) && !this.inTables.includes(mention));
    const others = owners.filter((owner) => owner !== holder);
    this.isStatic = others.some((owner) => typeof owner === 'function');
    /** Whether no object but a class has it, now or later. */
    this.isNowhere = !this.mayCome && others.every((owner) => typeof owner === 'function');
  }

  /** @type {(object: object | null) => boolean} A getter that has taken a method's place gives what that gave. */
  lacks(object) {
    const member = memberOf(object, this.dropped.key);
    const getter = this.dropped.isGetter ? codeOf(this.session, member?.get) : undefined;
    return !member || (!!getter && !GIVES_FUNCTION.test(getter.file.source(getter)));
  }

  /** @type {(value: unknown) => boolean} */
  hasLost(value) {
    return lineOf(value).some((object) => object === this.dropped.holder) && this.lacks(Object(value));
  }

  /** @type {(mention: Mention) => boolean} As in `events: { click: 'onSave' }`, unless it may be any word or a constant. */
  isInTableOfMethods({ before, after }) {
    const { key, holder } = this.dropped;
    const [, name] = /([\w$]*)['"]?:\s*['"]$/.exec(before) ?? [];
    if (!holder || name === undefined || /^[A-Z_]+$/.test(name) || !/^['"]\s*[,}]/.test(after)) return false;
    const neighbours = [before, after].flatMap((text) => [...text.matchAll(TEXT_IN_TABLE)].map(([, word]) => word));
    return /^on[A-Z]/.test(key) || neighbours.some((word) => typeof memberOf(holder, word)?.value === 'function');
  }

  /** @type {(path: string) => boolean} Whether it names the very object that has lost it. */
  leadsToHolder(path) {
    const { session } = this;
    const parts = partsAt(session, this.objects, path, this.dropped.key);
    if (parts.length > 0) return parts.every((part) => this.hasLost(part));
    const isShadowed = () => !this.isNowhere && mayBeParameter(session, path);
    return valuesAt(session, path).some((value) => this.hasLost(value)) && !isShadowed();
  }

  /** @type {(use: Mention) => boolean} Whatever it is called on. */
  findsNothing(use) {
    const { session } = this;
    if (!this.isNowhere || !CALLS.test(use.after) || isPlatformMethod(session, this.dropped.key)) return false;
    const path = pathBefore(use);
    const [root] = path.split('.');
    const mayBeClass = this.isStatic && /^(?:this|super|)$|constructor$|(?:^|\.)[A-Z][\w$]*$/.test(path);
    const isForeign = session.program.freeNames.has(root) && valuesAt(session, root).every((it) => it === undefined);
    const finds = root === 'window' || valuesAt(session, path).some((value) => isObject(value) && !this.lacks(value));
    return !mayBeClass && !isForeign && !finds;
  }

  /** Whether a method of the holder or of an heir uses it, and no object that has that method has it. */
  isUsedBySibling() {
    const { session, objects } = this;
    const { key, isGetter } = this.dropped;
    const heirs = objects.filter((object) => lineOf(object).some((it) => it === this.dropped.holder));
    /** @type {(text: string, receiver: string) => boolean} In an inner function, `this.title` may be an element's. */
    const isIn = (text, receiver) => {
      const mustCall = isGetter || (isPlatformProperty(key) && /.\bfunction\b/s.test(text));
      const use = `\\??\\.${key.replaceAll('$', '\\$')}${mustCall ? '\\(' : '(?![\\w$])'}`;
      return new RegExp(`(?<![\\w$.])${receiver}${use}`).test(text);
    };
    /** @type {(object: object, sibling: string) => boolean} */
    const uses = (object, sibling) => {
      const text = methodText(session, object, sibling);
      // A class's text has all its methods.
      if (sibling === 'constructor') return !this.isStatic && isIn(text, SELF) && heirs.every((it) => this.lacks(it));
      if (isIn(text, 'super') && this.hasLost(Reflect.getPrototypeOf(object))) return true;
      const hasBoth = (/** @type {object} */ it) =>
        memberOf(it, sibling)?.value === ownValue(object, sibling) && !this.lacks(it);
      return isIn(text, SELF) && !objects.some(hasBoth);
    };
    return !this.mayCome && heirs.some((heir) => Object.getOwnPropertyNames(heir).some((it) => uses(heir, it)));
  }

  /** @returns {string | undefined} */
  find() {
    const { key, isGetter } = this.dropped;
    const members = this.mentions.filter((it) => isMember(it) && !isAssigned(it) && (!isGetter || it.after[0] === '('));
    const use = members.find((it) => this.findsNothing(it) || this.leadsToHolder(pathBefore(it)));
    if (use) return `${pathBefore(use)}.${key}`;
    const patterns = isGetter ? [] : this.mentions.flatMap(({ after }) => ENDS_PATTERN.exec(after)?.[1] ?? []);
    const takenApart = patterns.find((path) => this.leadsToHolder(path));
    if (takenApart) return `${takenApart}.${key}`;
    if (members.length > 0 && this.isUsedBySibling()) return `this.${key}`;
    return this.inTables.length > 0 && this.isNowhere ? `'${key}'` : undefined;
  }
}

/** @type {(session: Session, dropped: Dropped, objects: () => object[]) => string | undefined} How today's code still uses it, if it does. */
export function useOfDropped(session, dropped, objects) {
  const { key, holder, isGetter } = dropped;
  if (SHORT.test(key) || (holder && !isGetter && memberOf(holder, key))) return undefined;
  const mentions = mentionsInCode(session, key);
  /** @type {(mention: Mention) => boolean} Unless that is on a prototype, or on an object that has the key by now. */
  const maySetLater = (mention) => {
    if (!isMember(mention) || !isAssigned(mention) || mention.before.endsWith('.prototype.')) return false;
    return !valuesAt(session, pathBefore(mention)).some((value) => isObject(value) && memberOf(value, key));
  };
  if (mentions.length === 0 || mentions.some(maySetLater) || (!isGetter && mentions.some(isAskedFor))) return undefined;
  const search = new Search(session, dropped, mentions, objects());
  return holder && !search.lacks(holder) ? undefined : search.find();
}
