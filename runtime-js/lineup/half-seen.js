// Effects that scenes show only in part, and for each the words for the rest. Equal ways to one end have equal words.

import { fieldsOf, steadyWords } from '../compare/effects.js';

/**
 * @typedef {object} HalfSeen
 * @property {string} where
 * @property {RegExp} pattern Of the effect's text.
 * @property {RegExp} [on] Of its target's class.
 * @property {(args: Format.Outgoing[], key: string, tape: Format.Tape) => string} words
 * @property {boolean} [isDivisible] One such effect may do the work of several.
 */

/** What an option says when it is left out. `attributes` follows from a filter. */
const IS_DEFAULT = /^(?:\w+: (?:false|null|undefined|0|\[0\]|"0(?:px|%)?(?: 0(?:px|%)?)*")|box: "content-box")$/;
export const LOADERS = /^HTML(?:Link|Meta|Script|Image)Element$/;
/** Attributes that say how something is loaded. */
const OF_LOADERS = 'async content crossOrigin defer httpEquiv integrity media referrerPolicy rel'.split(' ');

/** Members with one argument, which has one spelling. */
const AS_THEY_ARE = ['dropEffect', 'effectAllowed', 'overrideMimeType'];

export const SCROLLS = /^"(?:call|set)",\d+,"scroll(?:To|By|IntoView(?:IfNeeded)?|Top|Left)?",/;

/** @type {(value: Format.Outgoing | undefined) => string} */
const textOf = (value) => (typeof value === 'string' ? value : '');

/** @type {(address: string) => string} It may be spelled from the page, the root or the origin. A blob's differs from run to run. */
export const sourceInWords = (address) => (address.startsWith('blob:') ? 'a blob' : address.replace(/.*\//, ''));

/** @type {HalfSeen['words']} */
function optionsInWords([, options], _key, tape) {
  const fields = fieldsOf(options);
  if (fields.attributeFilter) fields.attributes = true;
  const all = Object.entries(fields).map(([key, value = null]) => `${key}: ${steadyWords(tape, value)}`);
  const set = all.filter((words) => !IS_DEFAULT.test(words));
  return `{ ${set.sort().join(', ')} }`;
}

/** @type {HalfSeen['words']} */
function windowInWords([, name, list]) {
  const features = textOf(list)
    .toLowerCase()
    .replace(/\s*=\s*/g, '=')
    .split(/[\s,]+/);
  const plain = features.map((feature) => feature.replace(/=(?:yes|1|true)$/, '').replace(/=(?:no|false)$/, '=0'));
  const isCutOff = (/** @type {string} */ feature) => /^no(?:opener|referrer)$/.test(feature);
  const opener = plain.some(isCutOff) ? 'it has no opener' : 'it can reach its opener';
  const others = plain.filter((feature) => feature && !isCutOff(feature)).sort();
  return [opener, `named ${textOf(name) || '_blank'}`, ...others].join(', ');
}

/** @type {HalfSeen['words']} Without layout and punctuation, so that `addRule` reads like `insertRule`. */
const cssInWords = (args) =>
  `${args
    .map(textOf)
    .join(' ')
    .match(/[^\s{};:,'"]+/g)
    ?.join(' ')}`;

/** @type {(property: string) => HalfSeen} Set as a property, or by `setAttribute`. */
export function loaderAttribute(property) {
  const attribute = property === 'httpEquiv' ? 'http-equiv' : property.toLowerCase();
  const blank = property === 'crossOrigin' ? 'anonymous' : '';
  const isFlag = property === 'async' || property === 'defer';
  return {
    where: `the ${attribute} of an element that loads something`,
    pattern: new RegExp(`^(?:"set",\\d+,"${property}",|"call",\\d+,"setAttribute",\\["${attribute}",)`, 'i'),
    on: LOADERS,
    words: (args, key) =>
      isFlag ? `${key === 'setAttribute' || !!args[0]}` : `${args.at(-1)}`.replace('shortcut icon', 'icon') || blank,
  };
}

/** @type {(list: Format.Outgoing | undefined) => string} One text, or an array of them. */
const protocolsInWords = (list) => (Array.isArray(list) ? list.slice(1).join(', ') : textOf(list)) || 'none';

/** @type {HalfSeen['words']} */
const indexInWords = ([, path, options], key, tape) => `${path} ${optionsInWords([null, options], key, tape)}`;

/** @type {(member: string) => HalfSeen} */
const asItIs = (member) => ({
  where: member,
  pattern: new RegExp(`^"(?:call|set)",\\d+,"${member}",`),
  words: ([value]) => `${value}`,
});

/** @type {HalfSeen[]} */
export const HALF_SEEN = [
  { where: 'a new window', pattern: /^"call",0,"open",/, words: windowInWords },
  { where: "an observer's options", pattern: /^"call",\d+,"observe",/, words: optionsInWords },
  { where: "an observer's options", pattern: /^"new",\d+,"IntersectionObserver",/, words: optionsInWords },
  {
    where: 'a rule of a style sheet',
    pattern: /^"(?:call|set)",\d+,"(?:(?:add|insert)Rule|replace(?:Sync)?|textContent|inner(?:HTML|Text))",/,
    on: /^(?:CSSStyleSheet|CSSMediaRule|HTMLStyleElement)$/,
    words: cssInWords,
    isDivisible: true,
  },
  {
    where: 'scrolling',
    pattern: SCROLLS,
    words: ([options]) => (fieldsOf(options).behavior === 'smooth' ? 'it is smooth' : 'it is not smooth'),
  },
  {
    where: 'the closing of a socket',
    pattern: /^"call",\d+,"close",/,
    on: /^WebSocket$/,
    words: ([code, reason]) => `${typeof code === 'number' ? code : 'no code'} ${textOf(reason)}`.trim(),
  },
  {
    where: 'the encoding of a file',
    pattern: /^"call",\d+,"readAsText",/,
    words: ([, encoding]) => textOf(encoding).toLowerCase().replace('utf8', 'utf-8') || 'utf-8',
  },
  {
    where: 'a write to a database',
    pattern: /^"call",\d+,"(?:add|put)",/,
    on: /^IDBObjectStore$/,
    words: (_, key) => key,
  },
  { where: 'the sending of a form', pattern: /^"call",\d+,"(?:submit|requestSubmit)",/, words: (_, key) => key },
  {
    where: 'the text of a query',
    pattern: /^"new",\d+,"URLSearchParams",/,
    words: ([text]) => (/^https?:/.test(textOf(text)) ? 'a whole address' : 'a query'),
  },
  { where: "a socket's protocols", pattern: /^"new",\d+,"WebSocket",/, words: ([, list]) => protocolsInWords(list) },
  { where: "an event stream's options", pattern: /^"new",\d+,"EventSource",/, words: optionsInWords },
  { where: "an index's options", pattern: /^"call",\d+,"createIndex",/, words: indexInWords },
  {
    where: "a shadow root's options",
    pattern: /^"call",\d+,"attachShadow",/,
    words: ([options], key, tape) => optionsInWords([null, options], key, tape),
  },
  {
    where: 'the address of a sound',
    pattern: /^"(?:new",\d+,"Audio",\["|set",\d+,"src",)/,
    on: /^(?:Window|HTMLAudioElement)$/,
    words: ([address]) => sourceInWords(textOf(address)),
  },
  ...AS_THEY_ARE.map(asItIs),
  ...OF_LOADERS.map(loaderAttribute),
];
