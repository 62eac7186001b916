// The mutants that the tests miss, and those that no test reaches.

import { matching } from './cards.js';
import { commandOf } from './commands.js';
import { casesById, data, isMissed, linkTo, linkToLine, linkToTest, mutants } from './data.js';
import { badge, counted, emptyView, h, paged } from './dom.js';

/** @typedef {import('./data.js').Mutant} Mutant */

/** @type {(line: string) => HTMLElement} */
const diffLine = (line) => h(`pre.${{ '-': 'sound', '+': 'broken' }[line[0]] ?? ''}`, {}, line);

/** @type {(test: string) => HTMLElement} */
const closeTest = (test) => h('pre.muted', {}, linkToTest(test), '  ', casesById.get(test)?.item.call);

/** @type {(mutant: Mutant, withLink?: boolean) => HTMLElement} */
export function mutantCard(mutant, withLink) {
  const { id, fn, file, loc, operator, diff, message, closest = [], reachedBy, regressed } = mutant;
  const place = `${file}:${loc.start.line}`;
  const facts = [
    regressed && badge('failed', 'no longer caught'),
    withLink && fn && linkTo(fn),
    fn ? linkToLine(fn, loc.start.line, place) : place,
    operator,
    id,
    reachedBy > 0 && `${counted(reachedBy, 'test reaches', 'tests reach')} it`,
  ].map((fact) => fact && h('span', {}, fact));
  return h(
    `article.card.mutant.${reachedBy > 0 ? '' : 'unreached'}`,
    { 'data-subject': id },
    h('div.facts', {}, facts),
    h('div.diff', {}, diff.trimEnd().split(/\r?\n/).map(diffLine)),
    message && h('p.muted', {}, message),
    closest.length > 0 && h('details', {}, h('summary', {}, 'The cases that came closest'), closest.map(closeTest)),
  );
}

/** @type {(query: string) => import('./dom.js').Content} */
export function mutantCards(query) {
  const command = commandOf(data.commands.mutate);
  if (!data.mutation)
    return emptyView('No mutation report', 'Run ', command, ' to see which bugs the tests would miss.');
  const stale = data.staleFiles.length > 0 && [
    `The mutants of ${data.staleFiles.join(', ')} are unknown: the code has changed since they ran. Run `,
    command,
    ' again once the verdict is same.',
  ];
  if (stale && mutants.length === 0) return emptyView('Unknown', stale);

  const { caught, missed, notRun, skipped, equivalent } = data.mutation;
  const counts = `${caught} caught, ${missed} missed, ${notRun} that no test reaches, ${equivalent} equivalent`;
  const found = matching(mutants, query, ({ id, fn, file, loc, operator, diff }) => [
    ...[id, fn?.id, operator, diff],
    `${file}:${loc.start.line}`,
  ]);
  const misses = found.filter(isMissed).sort((a, b) => +!a.regressed - +!b.regressed);
  const unreached = found.filter((mutant) => mutant.verdict === 'not-run' && !isMissed(mutant));
  const card = (/** @type {Mutant} */ mutant) => mutantCard(mutant, true);
  return [
    stale && h('p.notice', {}, stale),
    h('p', {}, stale && 'In the other files: ', `${counts}, ${skipped} skipped.`),
    paged(misses, card),
    unreached.length > 0 && [h('h2.section', {}, 'No test reaches these'), paged(unreached, card)],
  ];
}
