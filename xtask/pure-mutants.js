// Measures how many small changes of a pure function its own table catches:
// `node xtask/pure-mutants.js <tracepin> <copy of a workspace> <bundle>`. It edits the bundle, and restores it.
//
// One run has a mutant in each of many functions, of which none calls another.

import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const [program, workspace, bundle] = process.argv.slice(2);
const SWAPS = Object.fromEntries(
  '+ -,- +,* /,/ *,% *,** *,< <=,<= <,> >=,>= >,=== !==,!== ===,== !=,!= ==,&& ||,|| &&,& |,| &,+= -=,true false,false true'
    .split(',')
    .map((pair) => pair.split(' ')),
);

function tracepin(...args) {
  const { stdout, stderr } = spawnSync(program, [...args, workspace, '--json'], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

const file = path.join(workspace, bundle);
const source = readFileSync(file, 'utf8');
const tree = ts.createSourceFile(bundle, source, ts.ScriptTarget.Latest, true);
const offset = ({ line, column }) => tree.getPositionOfLineAndCharacter(line - 1, column);

function replacement(node) {
  if (ts.isNumericLiteral(node)) return `${Number(node.text) + 1}`;
  if (ts.isStringLiteral(node)) return JSON.stringify(`${node.text}x`);
  const isOperator = ts.isBinaryExpression(node.parent) && node.parent.operatorToken === node;
  return isOperator || /^(true|false)$/.test(node.getText()) ? SWAPS[node.getText()] : undefined;
}

function subject({ id, loc }) {
  const [start, end, mutants, names] = [offset(loc.start), offset(loc.end), [], new Set()];
  (function visit(node) {
    if (node.end <= start || node.getStart() >= end) return;
    if (ts.isIdentifier(node)) names.add(node.text);
    const text = node.parent && node.getChildCount() === 0 && replacement(node);
    if (text) mutants.push({ id, start: node.getStart(), end: node.end, text });
    ts.forEachChild(node, visit);
  })(tree);
  return { id, name: id.split('.').at(-1).split('~')[0], names, mutants, left: [...mutants] };
}

const stubbed = tracepin('stub-pure', `--bundle=${bundle}`);
const subjects = stubbed.functions.filter(({ tests }) => tests > 0).map(subject);
const reaches = (from, to, seen = new Set()) =>
  from.names.has(to.name) ||
  subjects.some((next) => from.names.has(next.name) && !seen.has(next) && reaches(next, to, seen.add(next)));
console.log(`${tracepin('verify-pure').passed} of ${stubbed.testCount} tests pass, of ${subjects.length} functions`);

try {
  while (subjects.some(({ left }) => left.length > 0)) {
    const batch = [];
    for (const each of subjects.toSorted((a, b) => b.left.length - a.left.length))
      if (each.left.length > 0 && !batch.some((other) => reaches(each, other) || reaches(other, each)))
        batch.push(each);
    const mutants = batch.map(({ left }) => left.shift()).sort((a, b) => b.start - a.start);
    writeFileSync(
      file,
      mutants.reduce((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), source),
    );
    const { failures, loadError } = tracepin('verify-pure');
    if (loadError) throw new Error(loadError);
    for (const mutant of mutants)
      mutant.isCaught = failures.some((failure) => failure.function === mutant.id && failure.verdict === 'failed');
  }
} finally {
  writeFileSync(file, source);
}

const all = subjects.flatMap(({ mutants }) => mutants);
for (const { id, start, end, text } of all.filter(({ isCaught }) => !isCaught))
  console.log(
    `missed in ${id}:${tree.getLineAndCharacterOfPosition(start).line + 1}: ${source.slice(start, end)} → ${text}`,
  );
const changed = subjects.filter(({ mutants }) => mutants.length > 0);
const guarded = changed.filter(({ mutants }) => mutants.some(({ isCaught }) => isCaught));
console.log(`${all.filter(({ isCaught }) => isCaught).length} of ${all.length} mutants are caught`);
console.log(`${guarded.length} of the ${changed.length} functions that have a mutant catch at least one`);
