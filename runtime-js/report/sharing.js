// Which functions share state, and where in the code they stand.

import { data, files, functions, linkTo } from './data.js';
import { counted, emptyView, h, paged } from './dom.js';

/** @typedef {{id: string, writers: number[], readers: number[]}} Variable */

/** @type {(variable: Variable) => HTMLElement} All the files end to end, with a mark for each user. */
function strip({ writers, readers }) {
  const starts = new Map();
  const length = files.reduce((at, file) => (starts.set(file, at), at + file.source.length), 0);
  const mark = (/** @type {string} */ kind) => (/** @type {number} */ user) => {
    const { file, start, end, id } = functions[user];
    const style = `left:${(100 * (starts.get(file) + start)) / length}%;width:${(100 * (end - start)) / length}%`;
    return h(`i.${kind}`, { style, title: id });
  };
  return h('div.strip', { 'aria-hidden': true }, readers.map(mark('reads')), writers.map(mark('writes')));
}

/** @type {(variable: Variable) => HTMLElement} */
function variableRow(variable) {
  const users = (/** @type {string} */ label, /** @type {number[]} */ list) =>
    list.length > 0 &&
    h(
      'p',
      {},
      h('span.muted', {}, label),
      h(
        'span.names',
        {},
        paged(list, (user) => linkTo(functions[user]), 8),
      ),
    );
  const place = h(
    'div',
    {},
    strip(variable),
    users('changed by ', variable.writers),
    users('used by ', variable.readers),
  );
  return h('div.variable', { 'data-subject': variable.id }, h('h3.name', {}, variable.id), place);
}

export function sharingView() {
  if (data.sharing.length === 0)
    return emptyView(
      'No shared state',
      'No function assigns to a module variable, and no case changes an object through one.',
    );
  const groupCard = (/** @type {{variables: Variable[]}} */ { variables }) => {
    const users = new Set(variables.flatMap(({ writers, readers }) => [...writers, ...readers])).size;
    const title = `${counted(users, 'function')} ${users === 1 ? 'keeps' : 'share'} ${counted(variables.length, 'variable')}`;
    return h('article.card', {}, h('h2', {}, title), variables.map(variableRow));
  };
  const free = functions.filter(
    (fn) => !fn.wrapper && (!fn.parent || fn.parent.wrapper) && fn.shares.length === 0,
  ).length;
  return h(
    'div.page',
    {},
    h(
      'p',
      {},
      'Each group is tied together by module variables that change. Cut the code between groups; a cut through ',
      `one has to export its state. The other ${counted(free, 'function')} at module scope name none of these variables. `,
      'Each bar is the code from start to end, with the functions that ',
      h('i.swatch.writes'),
      ' change or ',
      h('i.swatch.reads'),
      ' use the variable.',
    ),
    data.sharing.map(groupCard),
  );
}
