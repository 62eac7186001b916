// The steps for what a test does with the mouse.

import { modifierOf } from './keyboard.js';

/**
 * @typedef {import('./call.js').Description} Description
 * @typedef {import('./handlers.js').Handler} Handler
 * @typedef {import('./journey.js').Point} Point
 * @typedef {{ selector: string, at?: number[] }} Place
 */

/** @type {(wanted: boolean) => Handler} */
const checking = (wanted) => async (call, journey) => {
  const element = await call.target();
  if (element.isChecked !== wanted) await click(call, journey, placeIn(element, call.params.position), 1);
};

/** @type {Record<string, Handler>} */
export const HANDLERS = {
  click: async (call, journey) =>
    click(call, journey, placeIn(await call.target(), call.params.position), call.params.clickCount),
  dblclick: async (call, journey) => click(call, journey, placeIn(await call.target(), call.params.position), 2),
  check: checking(true),
  uncheck: checking(false),
  async hover(call, journey) {
    const { selector: hover, at } = placeIn(await call.target(), call.params.position);
    await journey.add(call, journey.pressed || call.params.trial ? [] : [{ hover, at }]);
    const [scrolled] = await call.matches();
    if (scrolled) journey.mouse = pointIn(scrolled, call.params.position);
  },
  async dragAndDrop(call, journey) {
    const { source, sourcePosition, target, targetPosition } = call.params;
    const [from, to] = [await call.target(source), await call.target(target)];
    const { selector: drag, at } = placeIn(from, sourcePosition);
    await journey.add(call, [{ drag, at, by: way(pointIn(from, sourcePosition), pointIn(to, targetPosition)) }]);
  },

  async mouseClick(call, journey) {
    journey.mouse = { x: call.params.x, y: call.params.y };
    await click(call, journey, await placeAt(call, journey.mouse), call.params.clickCount);
  },
  async mouseMove(call, journey) {
    journey.mouse = { x: call.params.x, y: call.params.y };
    if (journey.pressed) return;
    const { selector: hover, at } = await placeAt(call, journey.mouse);
    await journey.add(call, [{ hover, at }]);
  },
  async mouseDown(call, journey) {
    journey.pressed = { from: journey.mouse, ...(await placeAt(call, journey.mouse)) };
  },
  async mouseUp(call, journey) {
    const { pressed } = journey;
    journey.pressed = null;
    if (!pressed) return;
    const by = way(pressed.from, journey.mouse);
    if (by.some(Boolean)) await journey.add(call, [{ drag: pressed.selector, at: pressed.at, by }]);
    else await click(call, journey, pressed, 1);
  },
};

/**
 * @param {import('./call.js').Call} call
 * @param {import('./journey.js').Journey} journey
 * @param {Place} place
 * @param {number} count
 */
async function click(call, journey, { selector, at }, count = 1) {
  const { button = 'left', modifiers = [...journey.keys], delay, force, trial } = call.params;
  if (trial) return;
  const keys = modifiers.map(modifierOf);
  if (count > 2 || (count === 2 && (button !== 'left' || keys.length > 0)))
    throw new Error(`no step makes such a click ${count} times`);
  const single = {
    click: selector,
    button: button === 'left' ? undefined : button,
    keys,
    hold: delay && Math.ceil(delay),
  };
  await journey.add(call, [{ ...(count === 2 ? { dblclick: selector } : single), at, force }]);
}

/**
 * @param {Description} element
 * @param {Point} [position] Playwright counts it from inside the border.
 * @returns {Place}
 */
function placeIn({ selector, border }, position) {
  return { selector, at: position && [position.x + border[0], position.y + border[1]] };
}

/**
 * @param {import('./call.js').Call} call
 * @param {Point} point
 */
async function placeAt(call, point) {
  const { selector, box } = await call.under(point);
  return { selector, at: way(box, point) };
}

/**
 * @param {Description} element
 * @param {Point} [position]
 */
function pointIn(element, position) {
  const { x, y, width, height } = element.box;
  const [left, top] = placeIn(element, position).at ?? [width / 2, height / 2];
  return { x: x + left, y: y + top };
}

/** @type {(from: Point, to: Point) => number[]} */
const way = (from, to) => [Math.round(to.x - from.x), Math.round(to.y - from.y)];
