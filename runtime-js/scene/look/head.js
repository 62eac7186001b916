// What a document tells the browser and search engines. The order and the spelling of these elements do not count.

import { quoted } from './lines.js';

const LINKS = 'link:is([rel~=canonical i], [rel~=alternate i], [rel~=next i], [rel~=prev i]):not([rel~=stylesheet i])';
/** A bundler moves a file, and puts a hash into its name. */
const BY_BUNDLER = /^(?!data:|blob:).*\/|[-.][\w-]{8}(?=\.\w+$)/g;

/** @type {string | undefined} */
let firstIcon;

/** @returns {string[]} */
export function headLines() {
  const links = all(LINKS).map((link) => `${link.getAttribute('rel')} ${quoted(link.getAttribute('href') ?? '')}`);
  const refreshes = all('meta[http-equiv=refresh i]').map((meta) => `refresh ${meta.getAttribute('content')}`);
  const facts = all('script[type="application/ld+json"]').map(({ textContent }) => `JSON-LD ${compact(textContent)}`);
  return [...links, ...refreshes, ...facts, ...iconLines()].sort();
}

/** @type {(selector: string) => Element[]} */
const all = (selector) => [...document.querySelectorAll(selector)];

/** Only an icon that the app has changed. A build may call the first one anything. */
function iconLines() {
  const icon = all('link[rel~=icon i]').at(-1)?.getAttribute('href') ?? '';
  firstIcon ??= icon;
  return icon === firstIcon ? [] : [`icon ${quoted(icon.replace(BY_BUNDLER, ''))}`];
}

/** @type {(json: string | null) => string} */
function compact(json) {
  try {
    return JSON.stringify(JSON.parse(json ?? ''));
  } catch {
    return quoted(json ?? '');
  }
}
