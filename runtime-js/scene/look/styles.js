// How the page looks: a hash of its style rules, which any machine gives alike, and its boxes and computed styles,
// which can be compared on one machine only.

import { hashOf } from './lines.js';

/** @typedef {import('./page.js').Outline} Outline */

/** @type {WeakMap<CSSStyleSheet, {rules: number, hash: string}>} */
let hashes = new WeakMap();

/** @type {(roots: Outline['roots'], wereEdited: boolean) => string[]} A line for each sheet that is in force. */
export function sheetLines(roots, wereEdited) {
  if (wereEdited) hashes = new WeakMap();
  const sheets = roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
  return sheets.filter((sheet) => !sheet.disabled).map(sheetLine);
}

/** @type {(sheet: CSSStyleSheet) => string} */
function sheetLine(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    // It is from another origin, so the recording has its text.
    return `${sheet.href} ${sheet.media.mediaText}`;
  }
  if (hashes.get(sheet)?.rules !== rules.length)
    hashes.set(sheet, { rules: rules.length, hash: hashOf([...rules].map((rule) => rule.cssText).join('\n')) });
  const imported = [];
  for (let index = 0; index < rules.length && /Import|LayerStatement/.test(rules[index].constructor.name); index++) {
    const { styleSheet } = /** @type {CSSImportRule} */ (rules[index]);
    if (styleSheet) imported.push(sheetLine(styleSheet));
  }
  return [hashes.get(sheet)?.hash, sheet.media.mediaText, ...imported].filter(Boolean).join(' ');
}

/**
 * For each element that is shown, its box, and each computed style that is not the same as its parent's.
 * @param {Outline} outline
 */
export function layoutLines({ lines, places }) {
  const names = [...getComputedStyle(document.documentElement ?? document.createElement('p'))];
  // Boxes show what margins do, and Chrome gives 0 for an `auto` one after some layouts.
  const properties = names.filter((name) => !/^--|^margin-|(^|-)(block|inline)(-|$)/.test(name));
  /** @type {Map<Element | null, string[]>} */
  const valuesOf = new Map();
  /** @type {string[]} */
  const found = [];
  /** @type {(style: CSSStyleDeclaration, parent: string[] | undefined, indent: string) => string[]} */
  const addStyles = (style, parent, indent) => {
    const values = properties.map((name) => style.getPropertyValue(name));
    values.forEach((value, at) => value !== parent?.[at] && found.push(`${indent} ${properties[at]}: ${value}`));
    return values;
  };
  for (const [element, place] of places) {
    const style = getComputedStyle(element);
    if (style.display !== 'contents' && !element.checkVisibility()) continue;
    const indent = lines[place].slice(0, lines[place].indexOf('<'));
    const { x, y, width, height } = element.getBoundingClientRect();
    const id = element.getAttribute('id');
    found.push(`${indent}<${element.localName}${id ? ` id=${JSON.stringify(id)}` : ''}>`);
    found.push(`${indent} box: ${[x, y, width, height].join(' ')}`);
    const values = addStyles(style, valuesOf.get(element.parentElement), indent);
    valuesOf.set(element, values);
    for (const part of ['::before', '::after']) {
      const added = getComputedStyle(element, part);
      if (added.content === 'none') continue;
      found.push(`${indent} <${part}>`);
      addStyles(added, values, `${indent} `);
    }
  }
  return found;
}

/** @type {(outline: Outline) => string[]} What is moving, but not how far it has come. */
export function animationLines({ roots, lines, places }) {
  const animations = roots.flatMap((root) => root.getAnimations()).filter(({ playState }) => playState !== 'finished');
  const described = animations.flatMap(({ effect, playState, playbackRate }) => {
    const keyframes = /** @type {KeyframeEffect} */ (effect);
    const place = keyframes.target ? places.get(keyframes.target) : undefined;
    if (place === undefined) return [];
    const { delay, duration, iterations, direction, easing, fill } = keyframes.getTiming();
    const frames = keyframes.getKeyframes().map(({ offset: _offset, composite: _composite, ...rest }) => rest);
    const manner = [direction, easing, fill === 'auto' || fill === 'none' ? '' : `fill=${fill}`, keyframes.composite];
    const words = manner.filter((word) => word && word !== 'replace').join(' ');
    const timing = `${duration}ms after ${delay}ms, ${iterations} times, ${words} at ${playbackRate}`;
    return [`${lines[place].trim()}${keyframes.pseudoElement ?? ''} ${playState} ${timing} ${JSON.stringify(frames)}`];
  });
  return described.sort();
}
