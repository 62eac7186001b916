// The address says all that is shown: `#code/Cart.add?q=total&only=not-run`.

/** @typedef {Partial<Record<'q' | 'only' | 'by' | 'order' | 'case' | 'line', string>>} Settings */
/** @typedef {Settings & {view: string, subject?: string}} Place */

/** @type {(view: string, subject?: string, settings?: Settings) => string} */
export function address(view, subject = '', settings = {}) {
  const query = `${new URLSearchParams(Object.entries(settings).filter(([, value]) => value))}`;
  return `#${view}${subject && `/${encodeURIComponent(subject)}`}${query && `?${query}`}`;
}

/** @type {(place: Place) => string} */
export const addressOf = ({ view, subject, ...settings }) => address(view, subject, settings);

/** @returns {Place} */
export function here() {
  const [, view = '', encoded = '', query = ''] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)/) ?? [];
  // Unlike `decodeURIComponent`, this takes a stray `%`.
  const subject = new URLSearchParams(`s=${encoded}`).get('s') ?? '';
  if (view === 'search') return { view: 'code', q: subject };
  return { ...Object.fromEntries(new URLSearchParams(query)), view, subject };
}
