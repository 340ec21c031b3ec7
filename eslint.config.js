import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['target/', '__test__/host/'] },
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
  { files: ['__test__/**/*.test.js'], languageOptions: { globals: globals.jest } },
]
