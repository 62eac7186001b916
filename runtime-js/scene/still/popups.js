// Tells the driver what the browser opens over a field: a file chooser, a picker, or why its value is not valid.

import { apply, getterOf, uncurry } from '../../value/builtins.js';
import { tellEvent } from './driver.js';
import { isCancelled, targetOf } from './events.js';
import { after, global, listen, prototypeOf, replace } from './replace.js';

/** @typedef {import('./replace.js').Live} Live */

const VALIDATED = 'Button FieldSet Form Input Object Output Select TextArea'.split(' ');
/** @type {Function} */
const replaced = uncurry(String.prototype.replace);
const ONCE = { __proto__: null, once: true };

/** @param {import('./clock.js').Clock} clock */
export function tellOfPopups(clock) {
  tellOfPickers();
  tellOfValidation(clock);
}

function tellOfPickers() {
  const { HTMLInputElement: Input, MouseEvent: Click } = global;
  const typeOf = getterOf(Input.prototype, 'type');
  const isConnected = getterOf(Node.prototype, 'isConnected');
  const takesFiles = (/** @type {Live} */ target) => target instanceof Input && typeOf(target) === 'file';
  const [accepted, isMultiple] = ['accept', 'multiple'].map((key) => getterOf(Input.prototype, key));
  /** @param {Live} field */
  const chooses = (field) => {
    const types = replaced(accepted(field), /\s/g, '') || 'any type';
    tellEvent('dialog', `a file chooser, for ${isMultiple(field) ? 'several files' : 'one file'} of ${types}`);
  };
  /** @param {Event} event */
  const clicked = (event) => event instanceof Click && takesFiles(targetOf(event)) && chooses(targetOf(event));
  listen(global, 'click', clicked, true);
  // A click on a field that is not on the page never reaches the window.
  const clickedAside = (/** @type {Live} */ target) => takesFiles(target) && !isConnected(target) && chooses(target);
  after(prototypeOf('HTMLElement'), 'click', clickedAside);
  after(EventTarget.prototype, 'dispatchEvent', (self, args) => {
    if (args[0] instanceof Click && args[0].type === 'click') clickedAside(self);
  });
  for (const name of ['HTMLInputElement', 'HTMLSelectElement'])
    after(prototypeOf(name), 'showPicker', (self) =>
      takesFiles(self) ? chooses(self) : tellEvent('dialog', 'a picker'),
    );
}

/** @param {import('./clock.js').Clock} clock */
function tellOfValidation(clock) {
  let silentChecks = 0;
  let toldAt = -1;
  for (const name of VALIDATED) {
    replace(prototypeOf(`HTML${name}Element`), 'checkValidity', (real, self, args) => {
      silentChecks++;
      try {
        return apply(real, self, args);
      } finally {
        silentChecks--;
      }
    });
  }
  /** @param {Event} event */
  const shown = (event) => {
    // One message is shown, however many fields are wrong.
    if (silentChecks > 0 || isCancelled(event) || toldAt === clock.frame) return;
    toldAt = clock.frame;
    tellEvent('dialog', 'the message of a field that is not valid');
  };
  // Added while the event is on its way, it comes after the app's listeners.
  listen(global, 'invalid', (/** @type {Event} */ event) => listen(targetOf(event), 'invalid', shown, ONCE), true);
}
