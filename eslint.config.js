import js from '@eslint/js';
import globals from 'globals';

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
  { files: ['fixtures/demo/public/*.js'], languageOptions: { ecmaVersion: 5, sourceType: 'script' } },
];
