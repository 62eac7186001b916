// What assistive technology calls an element, for `aria=` selectors. A script cannot ask the browser for that.

/** The roles of HTML's own elements. The first that matches holds. */
const ROLES = {
  button: 'button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])',
  link: 'a[href], area[href]',
  checkbox: 'input[type=checkbox]',
  radio: 'input[type=radio]',
  slider: 'input[type=range]',
  spinbutton: 'input[type=number]',
  searchbox: 'input[type=search]',
  listbox: 'select[multiple]',
  combobox: 'select, input[list]',
  textbox: 'input, textarea',
  heading: 'h1, h2, h3, h4, h5, h6',
  image: 'img, svg',
  option: 'option',
  list: 'ul, ol',
  listitem: 'li',
  table: 'table',
  row: 'tr',
  columnheader: 'th',
  cell: 'td',
  dialog: 'dialog',
  form: 'form',
  main: 'main',
  navigation: 'nav',
  paragraph: 'p',
};
const NAMED_BY_CONTENT =
  /^(button|cell|checkbox|columnheader|heading|link|menuitem\w*|option|radio|switch|tab|treeitem)$/;

/**
 * @param {Element} element
 * @param {string} query A name, a role as `[role="button"]`, or both.
 */
export function matchesAria(element, query) {
  const [, name, role] = /^(.*?)\s*(?:\[role=["']?([^"'\]]*)["']?\])?$/s.exec(query) ?? [];
  if (element.closest('[aria-hidden=true]') || !element.checkVisibility({ visibilityProperty: true })) return false;
  return (!role || roleOf(element) === role) && (!name || nameOf(element).replace(/\s+/g, ' ').trim() === name);
}

/** @param {Element} element */
function roleOf(element) {
  const own = Object.entries(ROLES).find(([, selector]) => element.matches(selector));
  return element.getAttribute('role')?.split(' ')[0] ?? own?.[0] ?? 'generic';
}

/** @param {Element} element */
function nameOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const field = /** @type {HTMLInputElement} */ (element);
  const labelling = element.getAttribute('aria-labelledby')?.split(' ') ?? [];
  const candidates = [
    labelling.map((id) => contentOf(root.getElementById(id))).join(' '),
    element.getAttribute('aria-label'),
    [...(field.labels ?? [])].map(contentOf).join(' '),
    element.getAttribute('alt'),
    element.localName === 'input' && roleOf(element) === 'button' ? field.value : '',
    NAMED_BY_CONTENT.test(roleOf(element)) ? contentOf(element) : '',
    element.getAttribute('title'),
    element.getAttribute('placeholder'),
  ];
  return candidates.find((name) => name?.trim()) ?? '';
}

/**
 * @param {Node | null} node
 * @returns {string}
 */
function contentOf(node) {
  const parts = [...(node?.childNodes ?? [])].map((child) => {
    if (child.nodeType !== Node.ELEMENT_NODE) return child.nodeType === Node.TEXT_NODE ? child.textContent : '';
    const element = /** @type {Element} */ (child);
    if (element.matches('[aria-hidden=true], [hidden], select, textarea, script, style')) return '';
    return element.getAttribute('aria-label') ?? element.getAttribute('alt') ?? contentOf(element);
  });
  return parts.join('');
}
