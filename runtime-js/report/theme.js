// Light or dark: the system's choice, until the user makes one.

const KEY = 'tracepin-theme';
const { style } = document.documentElement;
export const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @type {(use: (storage: Storage) => void) => void} A sandbox, such as a CI system's viewer, may allow no storage. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The choice then lasts as long as the page.
  }
}

export const restoreTheme = () => withStorage((storage) => (style.colorScheme = storage.getItem(KEY) ?? ''));

export function toggleTheme() {
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : systemIsDark.matches;
  style.colorScheme = isDark ? 'light' : 'dark';
  withStorage((storage) => storage.setItem(KEY, style.colorScheme));
}
