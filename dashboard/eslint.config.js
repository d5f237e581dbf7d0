import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'max-lines': ['error', 400],
      'no-restricted-syntax': ['error', {
        selector: 'Identifier[name=/^(innerHTML|outerHTML)$/], JSXIdentifier[name="dangerouslySetInnerHTML"]',
        message: 'Text from the network must stay text.',
      }],
    },
  },
];
