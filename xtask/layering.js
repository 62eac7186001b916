// An ESLint rule for `runtime-js`: a folder imports only the folders below it, and no file imports itself by way of others.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import typescript from 'typescript';

const ROOT = resolve(import.meta.dirname, '../runtime-js');

/** @type {(file: string) => string} */
const folderOf = (file) => relative(ROOT, file).split(sep)[0];

/** @type {Map<string, string[]>} */
const imports = new Map();

/** @type {(file: string) => string[]} */
function importsOf(file) {
  if (!imports.has(file)) {
    const { importedFiles } = typescript.preProcessFile(existsSync(file) ? readFileSync(file, 'utf8') : '');
    const specifiers = importedFiles.map(({ fileName }) => fileName).filter((name) => name.startsWith('.'));
    imports.set(
      file,
      specifiers.map((name) => resolve(dirname(file), name)),
    );
  }
  return imports.get(file) ?? [];
}

/** @type {(from: string, to: string) => boolean} */
function leadsTo(from, to) {
  const reached = new Set([from]);
  for (const file of reached) importsOf(file).forEach((next) => reached.add(next));
  return reached.has(to);
}

/** @type {import('eslint').Rule.RuleModule} */
export const layering = {
  meta: { schema: [{ type: 'object' }] },
  create(context) {
    const folder = folderOf(context.filename);
    const allowed = [folder, ...(context.options[0][folder] ?? [])];
    return {
      'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'(node) {
        if (!node.source?.value?.startsWith('.')) return;
        const target = resolve(dirname(context.filename), node.source.value);
        if (!allowed.includes(folderOf(target)))
          context.report({ node, message: `${folder} may not import ${folderOf(target)}; see eslint.config.js` });
        else if (leadsTo(target, context.filename)) context.report({ node, message: 'this import closes a cycle' });
      },
    };
  },
};
