// Tells where on the page each listener is when a step ends, and each element with an effect that scenes do not show.
// Two runs with the same scenes have the same places.

import { headOf } from '../host/exchange.js';
import { SafeMap, SafeSet, getterOf, sliceText, startsWith, stringify, uncurry, words } from '../value/builtins.js';
import { memberTraits } from './properties.js';

/** Scenes leave these out. */
const UNSEEN = words('link meta noscript script style template title');
const WITH_HANDLERS = '//@*[starts-with(name(), "on")]';
const IN_ORDER = 7;

/** @param {import('./port.js').PagePort} port */
export function tellOfPlaces(port) {
  const { log } = port;
  const parentOf = getterOf(Node.prototype, 'parentNode');
  const isConnected = getterOf(Node.prototype, 'isConnected');
  const firstOf = getterOf(Node.prototype, 'firstChild');
  const nextOf = getterOf(Node.prototype, 'nextSibling');
  const typeOf = getterOf(Node.prototype, 'nodeType');
  const nameOf = getterOf(Element.prototype, 'localName');
  const isShown = uncurry(Element.prototype.checkVisibility);
  const evaluate = uncurry(Document.prototype.evaluate);
  const itemOf = uncurry(XPathResult.prototype.snapshotItem);
  const { ELEMENT_NODE } = Node;
  const NativeElement = Element;
  /** @type {Set<import('../host/membrane.js').Host>} */
  const targets = new SafeSet();
  /** @type {Map<Node, string>} Those that this look has found. */
  const places = new SafeMap();
  let hadAttributes = false;

  /** @type {(node: Node) => string} */
  const placeOf = (node) => {
    const parent = parentOf(node);
    if (!parent) return node === document ? '' : `${placeOf(/** @type {ShadowRoot} */ (node).host)}/shadow`;
    if (!places.has(node)) {
      const above = placeOf(parent);
      let index = 0;
      for (let child = firstOf(parent); child; child = nextOf(child))
        if (typeOf(child) === ELEMENT_NODE) places.set(child, `${above}/${UNSEEN.has(nameOf(child)) ? '-' : index++}`);
    }
    return `${places.get(node)}`;
  };

  /** @type {(element: Element) => string} */
  const fieldsOf = (element) => `"${placeOf(element)}",${isShown(element)}`;

  const attributesText = () => {
    const found = evaluate(document, WITH_HANDLERS, document, null, IN_ORDER, null);
    let text = '';
    for (let i = 0; i < found.snapshotLength; i++) {
      const { name, value, ownerElement } = /** @type {Attr & {ownerElement: Element}} */ (itemOf(found, i));
      if (value && name in ownerElement)
        text += `,["t",${fieldsOf(ownerElement)},${stringify(sliceText(name, 2))},${stringify(value)}]`;
    }
    return text;
  };

  port.onEffect = ({ operation, host, key, args }) => {
    if (typeof key !== 'string' || !(host.real instanceof NativeElement)) return;
    const listens = operation === 'set' ? startsWith(key, 'on') : key === 'addEventListener';
    if (!listens && memberTraits(host, key).has('observed')) return;
    targets.add(host);
    const given = port.membrane.hostOf(args[0]);
    if (given?.real instanceof NativeElement) targets.add(given);
  };
  log.onStepEnd = () => {
    targets.forEach(({ id, real }) => {
      const isHere = isConnected(real) && real.ownerDocument === document;
      log.fact(headOf('place', id, ''), isHere ? `["t",${fieldsOf(real)}]` : 'null');
    });
    const attributes = attributesText();
    if ((hadAttributes ||= attributes !== '')) log.fact(headOf('attributes', 0, ''), `["t"${attributes}]`);
    places.clear();
  };
}
