// The mutants that the tests reach and do not catch.

import { casesById, data, isMissed, linkTo, mutants } from './data.js';
import { badge, counted, emptyView, h, paged } from './dom.js';

/** @type {(mutant: import('./data.js').Mutant, withLink?: boolean) => HTMLElement} */
export function mutantCard(
  { id, fn, file, loc, operator, diff, message, closest = [], reachedBy, regressed },
  withLink,
) {
  const toLine = (/** @type {string} */ line) => h(`pre.${{ '-': 'before', '+': 'after' }[line[0]] ?? ''}`, {}, line);
  const facts = [`${file}:${loc.start.line}`, operator, id, `${counted(reachedBy, 'test reaches', 'tests reach')} it`];
  const toCase = (/** @type {string} */ test) => h('pre.muted', {}, `${test}  ${casesById.get(test)?.item.call ?? ''}`);
  return h(
    'article.card.mutant',
    {},
    h(
      'div.facts',
      {},
      regressed && badge('failed', 'no longer caught'),
      withLink && fn && linkTo(fn),
      facts.map((fact) => h('span', {}, fact)),
    ),
    h('div.diff', {}, diff.trimEnd().split(/\r?\n/).map(toLine)),
    message && h('p.muted', {}, message),
    closest.length > 0 && h('details', {}, h('summary', {}, 'The cases that came closest'), closest.map(toCase)),
  );
}

export function mutantsView() {
  const command = h('code.command', {}, 'tracepin mutate');
  if (!data.mutation)
    return emptyView('No mutation report', 'Run ', command, ' to see which bugs the tests would miss.');
  const { caught, missed, notRun, skipped, equivalent } = data.mutation;
  const shown = mutants.filter(isMissed).sort((a, b) => +!a.regressed - +!b.regressed);
  return h(
    'div.page',
    {},
    data.staleFiles.length > 0 &&
      h(
        'p.notice',
        {},
        `Left out, as changed since the mutants ran: ${data.staleFiles.join(', ')}. Run `,
        command,
        ' again.',
      ),
    h(
      'p',
      {},
      caught,
      ' caught, ',
      missed,
      ' missed, ',
      notRun,
      ' that no test reaches, ',
      equivalent,
      ' equivalent, ',
      skipped,
      ' skipped.',
    ),
    paged(shown, (mutant) => mutantCard(mutant, true)),
  );
}
