// A view that is a list of cards. The search narrows it, and the address can name one card.

import { address } from './address.js';
import { fill, h } from './dom.js';

/** @type {<T>(items: T[], query: string, textsOf: (item: T) => unknown[]) => T[]} Those that have each word. */
export function matching(items, query, textsOf) {
  const words = query.toLowerCase().replaceAll('.prototype', '').split(/\s+/);
  const fits = (/** @type {string} */ text) => words.every((word) => text.includes(word));
  return query ? items.filter((item) => fits(textsOf(item).join('\n').toLowerCase())) : items;
}

export class CardsView {
  notice = h('div');
  cards = h('div.cards');
  element = h('div.page', {}, this.notice, this.cards);
  /** @type {string | undefined} */
  query;

  /** @param {(query: string) => import('./dom.js').Content} render */
  constructor(render) {
    this.render = render;
  }

  /** @param {import('./address.js').Place} place */
  show({ view, subject, q = '' }) {
    if (q !== this.query) fill(this.cards, this.render((this.query = q)));
    this.cards.querySelector('.target')?.classList.remove('target');
    const target = subject ? this.find(subject) : undefined;
    const searched = [
      this.cards.querySelector('[data-subject]') ? 'Only what matches ' : 'Nothing here matches ',
      h('b', {}, q),
      '. ',
      h('a', { href: address(view) }, 'Show all'),
      ', or ',
      h('a', { href: address('code', '', { q }) }, 'search the code'),
      '.',
    ];
    const missing = subject && !target && h('p.notice', { role: 'alert' }, `There is no ${subject} in this view.`);
    fill(this.notice, q && h('p.notice', { role: 'status' }, searched), missing);
    target?.classList.add('target');
    target?.closest('details')?.setAttribute('open', '');
    target?.scrollIntoView({ block: 'start' });
  }

  /** @type {(subject: string) => Element | undefined} Turns pages until it is there. */
  find(subject) {
    for (;;) {
      const found = this.cards.querySelector(`[data-subject="${CSS.escape(subject)}"]`);
      const more = this.cards.querySelector(':scope > .more, :scope > * > .more');
      if (found || !(more instanceof HTMLElement)) return found ?? undefined;
      more.click();
    }
  }
}
