// Shows what the address names, and brings the user back to where they were.

import { addressOf, here } from './address.js';
import { fill, h } from './dom.js';

/** @typedef {import('./address.js').Place} Place */
/** @typedef {{element: HTMLElement, show: (place: Place) => void}} View */

export class Router {
  main = h('main', { tabindex: -1 });
  /** @type {Place} */
  place = { view: '' };
  /** @type {Map<string, Place>} Where each view was left. */
  last = new Map();
  /** @type {Map<string, number[]>} By address, how far each pane was scrolled. */
  scrolls = new Map();

  /**
   * @param {Record<string, View>} views
   * @param {string} home
   * @param {(place: Place) => void} onShown
   */
  constructor(views, home, onShown) {
    this.views = views;
    this.home = home;
    this.onShown = onShown;
    // A link's new entry has no state yet.
    addEventListener('popstate', (event) => this.show(!!event.state));
  }

  /** @type {(place: Place, how?: {replaces?: boolean, returns?: boolean}) => void} */
  go(place, { replaces = false, returns = false } = {}) {
    const isSame = addressOf(place) === addressOf(this.place);
    history[replaces || isSame ? 'replaceState' : 'pushState'](null, '', addressOf(place));
    this.show(returns);
  }

  /** @param {string} view */
  returnTo(view) {
    this.go(this.last.get(view) ?? { view }, { returns: true });
  }

  panes() {
    return [this.main, ...this.main.querySelectorAll('.rows, .detail section')];
  }

  /** @param {boolean} returns */
  show(returns) {
    const { main, views, scrolls } = this;
    const left = this.panes().map((pane) => pane.scrollTop);
    scrolls.set(addressOf(this.place), left);
    const named = here();
    const place = Object.hasOwn(views, named.view) ? named : { view: this.home, subject: named.view };
    if (!history.state) history.replaceState({ isVisited: true }, '');

    if (place.view !== this.place.view) {
      fill(main, views[place.view].element);
      main.scrollTop = 0;
      // The keys that scroll act on what has the focus.
      main.focus({ preventScroll: true });
    }
    this.last.set(place.view, (this.place = place));
    views[place.view].show(place);
    const tops = returns ? scrolls.get(addressOf(place)) : undefined;
    if (tops) this.panes().forEach((pane, index) => (pane.scrollTop = tops[index] ?? 0));
    this.onShown(place);
  }
}
