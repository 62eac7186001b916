// The steps for what a test does with the keyboard and the focus.

/**
 * @typedef {import('./call.js').Description} Description
 * @typedef {import('./handlers.js').Handler} Handler
 * @typedef {import('./journey.js').Journey} Journey
 */

const MODIFIER = /^(Alt|Control|Meta|Shift)(?:Left|Right|OrMeta)?$/;

/** @type {(find: 'target' | 'focused') => Handler} */
const typing = (find) => async (call, journey) => {
  const [element, { text }] = [await call[find](), call.params];
  // One step for the whole text lets a password become a variable.
  const steps = element.value === '' ? fill(element, text, journey) : presses(element, [...text], journey);
  await journey.add(call, steps);
};

/** @type {(find: 'target' | 'focused') => Handler} */
const pressing = (find) => async (call, journey) =>
  journey.add(call, presses(await call[find](), [call.params.key], journey));

/** @type {Record<string, Handler>} */
export const HANDLERS = {
  fill: async (call, journey) => journey.add(call, fill(await call.target(), call.params.value, journey)),
  type: typing('target'),
  keyboardType: typing('focused'),
  keyboardInsertText: typing('focused'),
  press: pressing('target'),
  keyboardPress: pressing('focused'),
  async keyboardDown(call, journey) {
    const modifier = modifierOf(call.params.key);
    if (modifier) journey.keys.add(modifier);
    else await pressing('focused')(call, journey);
  },
  keyboardUp: async (call, journey) => journey.keys.delete(modifierOf(call.params.key) ?? ''),
  focus: async (call, journey) => journey.add(call, [{ focus: (await call.target()).field }]),
  async blur(call, journey) {
    if ((await call.target()).isFocused) await journey.add(call, [{ eval: 'document.activeElement.blur()' }]);
  },
};

/** @param {string} key */
export function modifierOf(key) {
  return MODIFIER.exec(key)?.[1];
}

/**
 * @param {Description} element
 * @param {string} text
 * @param {Journey} journey
 */
function fill(element, text, journey) {
  if (element.isPassword && text) journey.passwords.add(text);
  return [{ fill: element.field, text }];
}

/**
 * @param {Description} element
 * @param {string[]} keys
 * @param {Journey} journey
 */
function presses(element, keys, journey) {
  if (element.isPassword && keys.some((key) => /^(Shift\+)?.$/u.test(key)))
    throw new Error('it types a password key by key');
  const focus = element.isFocused || element.selector === 'body' ? [] : [{ focus: element.field }];
  return [
    ...focus,
    ...keys.map((key) => ({ press: [...journey.keys, key.replace('ControlOrMeta', 'Control')].join('+') })),
  ];
}
