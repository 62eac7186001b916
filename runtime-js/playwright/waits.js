// A test that waits or asserts lets the app catch up. Its state must wait for the same, on a clock that is held still.

/**
 * @typedef {import('./call.js').Description} Description
 * @typedef {import('./call.js').Wait} Wait
 */

/**
 * Waits for what the page looked like when the test went on: an element that has gone, and one that is there. Only a
 * wait that is over at that moment is kept.
 * @type {import('./handlers.js').Handler}
 */
export async function awaitSame(call, journey) {
  if (!journey.hasBegun) return;
  const before = await call.latestMatches();
  const steps = async () => {
    const last = (await call.matches()).at(-1);
    const gone = await call.over(before.toReversed().flatMap(waysToGo));
    const there = last && last.selector !== 'html' ? await call.over(waysToBe(last, call.params)) : [];
    return [...gone.slice(0, 1), ...there.slice(0, 1)];
  };
  await journey.add(call, steps, false);
}

/**
 * @param {Description} element
 * @returns {Wait[]}
 */
function waysToGo({ selector: waitFor, isVisible }) {
  return [{ waitFor, not: true }, ...(isVisible ? [{ waitFor, visible: true, not: true }] : [])];
}

/**
 * The closest to the assertion first.
 * @param {Description} element
 * @param {import('./call.js').Remote} assertion
 * @returns {Wait[]}
 */
function waysToBe(element, { expression = '', expressionArg, expectedText, isNot }) {
  const { string: text, regexSource: pattern } = expectedText?.at(-1) ?? {};
  const [own, field, not] = [{ waitFor: element.selector }, { waitFor: element.field }, Boolean(isNot)];
  /** @type {[RegExp, Wait | false][]} */
  const kinds = [
    [/\.text/, { ...own, text: text?.replace(/\s+/g, ' ').trim(), pattern, not }],
    [/\.value$/, text !== undefined && !expressionArg && { ...field, properties: { value: text }, not }],
    [/\.attribute/, text !== undefined && { ...own, attributes: { [expressionArg]: text }, not }],
    [/\.class/, element.className !== null && { ...own, attributes: { class: element.className } }],
    [/checked$/, { ...field, properties: { checked: element.isChecked } }],
    [/(enabled|disabled)$/, { ...field, properties: { disabled: element.isDisabled } }],
  ];
  const asserted = kinds.flatMap(([kind, wait]) => (wait && kind.test(expression) ? [wait] : []));
  return [...asserted, { ...own, visible: element.isVisible }];
}
