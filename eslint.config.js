import js from '@eslint/js';
import globals from 'globals';
import { layering } from './xtask/layering.js';

/** Each folder of `runtime-js`, and the others that it may import. A folder that is not listed imports no other. */
const LAYERS = {
  value: [],
  host: ['value'],
  record: ['value', 'host'],
  compare: ['value'],
  offline: ['value', 'host', 'compare'],
  replay: ['value', 'host', 'compare', 'offline'],
  carve: ['value', 'host', 'compare', 'offline', 'replay'],
  mutate: ['value', 'host', 'compare', 'offline', 'replay', 'carve'],
  shadow: ['value', 'host', 'compare', 'offline'],
  lineup: ['value', 'compare', 'offline'],
  pure: ['value', 'compare'],
  probe: ['value', 'compare'],
  driver: ['value'],
  playwright: [],
  scene: ['value', 'compare', 'driver'],
  entries: ['record', 'driver', 'scene', 'report'],
};

export default [
  // Each of these is an input that is odd on purpose.
  { ignores: ['target/', 'fixtures/*/', '!fixtures/demo/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'prefer-const': ['error', { destructuring: 'all' }],
    },
  },
  {
    files: ['runtime-js/*/**/*.js'],
    plugins: { tracepin: { rules: { layering } } },
    rules: { 'tracepin/layering': ['error', LAYERS] },
  },
  { files: ['fixtures/demo/public/*.js'], languageOptions: { ecmaVersion: 5, sourceType: 'script' } },
];
