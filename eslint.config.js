import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['target/', 'dist/', 'harness/hosts/', 'npm/client/served.js'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'object-shorthand': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['npm/client/**/*.{js,jsx}'],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  { files: ['__test__/later/page.js'], languageOptions: { globals: globals.browser } },
  { files: ['__test__/**/*.test.js'], languageOptions: { globals: globals.jest } },
]
