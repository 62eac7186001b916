// The picture of `tracepin cuts`: the groups in the order in which they can be moved out, and where each stands.

import { address } from './address.js';
import { matching } from './cards.js';
import { byId, data, files, functions, linkTo } from './data.js';
import { counted, emptyView, h, paged } from './dom.js';

/** @typedef {import('./data.js').Fn} Fn */
/** @typedef {import('./data.js').Group} Group */
/** @typedef {import('./dom.js').Content} Content */

/** Where each file starts, with all that have functions laid end to end. */
const starts = new Map();
let length = 0;
for (const file of files.filter((one) => one.functions.some((fn) => !fn.wrapper))) {
  starts.set(file, length);
  length += file.source.length;
}
const sharingById = new Map(data.sharing.map((one) => [one.id, one]));

/** @type {(kind: string, fns: Fn[]) => HTMLElement[]} */
const marks = (kind, fns) =>
  fns.map(({ file, start, end, id }) => {
    const style = `left:${(100 * (starts.get(file) + start)) / length}%;width:${(100 * (end - start)) / length}%`;
    return h(`i.${kind}`, { style, title: id });
  });

/** @type {(group: Group) => Fn[]} Those at module scope. */
const membersOf = (group) =>
  group.functions.flatMap((id) => byId.get(id) ?? []).filter((fn) => !fn.parent || fn.parent.wrapper);

/** @type {(name: string) => HTMLElement} */
const linkToGroup = (name) => h('a.name', { href: address('sharing', `group:${name}`) }, name);

/** @type {<T>(label: string, items: T[], render: (item: T) => Content) => Content} */
const namesRow = (label, items, render) =>
  items.length > 0 && h('p', {}, h('span.muted', {}, `${label} `), h('span.names', {}, paged(items, render, 12)));

/** @type {(id: string) => HTMLElement} */
function variableRow(id) {
  const { writers = [], readers = [] } = sharingById.get(id) ?? {};
  const [changers, users] = [writers, readers].map((list) => list.map((user) => functions[user]));
  const strip = h('div.strip', { 'aria-hidden': true }, marks('reads', users), marks('writes', changers));
  const place = h('div', {}, strip, namesRow('changed by', changers, linkTo), namesRow('used by', users, linkTo));
  return h('div.variable', { 'data-subject': id }, h('h3.name', {}, id), place);
}

/** @type {(group: Group) => HTMLElement} */
const planRow = (group) =>
  h(
    'div.cut',
    {},
    h('span', {}, `${data.groups.indexOf(group) + 1}. `, linkToGroup(group.name)),
    h('div.strip', { 'aria-hidden': true }, marks('reads', membersOf(group))),
  );

/** @type {(group: Group) => HTMLElement} */
function groupCard(group) {
  const { name, lines, branches, branchesTaken } = group;
  const plain = (/** @type {string} */ text) => h('span.name', {}, text);
  const facts = [
    counted(group.functions.length, 'function'),
    branches > 0 && `${branchesTaken} of ${counted(branches, 'branch', 'branches')} taken`,
  ].map((fact) => fact && h('span', {}, fact));
  return h(
    'article.card.group',
    { 'data-subject': `group:${name}` },
    h('div.title', {}, h('h2.name', {}, `${data.groups.indexOf(group) + 1}. ${name}`), h('div.facts', {}, facts)),
    namesRow('lines', lines, ({ file, first, last }) => plain(`${file}:${first}-${last}`)),
    namesRow('functions', membersOf(group), linkTo),
    namesRow('constants', group.constants, plain),
    namesRow('needs', group.needs, linkToGroup),
    namesRow('tangled with', group.tangledWith, linkToGroup),
    namesRow(
      'in no test',
      group.untested.flatMap((id) => byId.get(id) ?? []),
      linkTo,
    ),
    paged(group.variables, variableRow, 10),
  );
}

/** @type {(query: string) => Content} */
export function groupCards(query) {
  if (data.report.loadError) return emptyView('Unknown', "Today's code does not load: ", data.report.loadError);
  if (data.groups.length === 0) return emptyView('Unknown', 'No recorded case leads to a function of the code.');
  const found = matching(data.groups, query, (group) => [
    group.name,
    group.functions,
    group.variables,
    group.constants,
  ]);
  const legend = [
    'Each group could become a module, and needs only those before it. Each bar is the code from start to end. ',
    ...[
      "A variable's bar has the functions that ",
      h('i.swatch.writes'),
      ' change or ',
      h('i.swatch.reads'),
      ' use it.',
    ],
  ];
  return [
    h('p', {}, legend),
    found.length > 0 && h('div.card', {}, h('div', {}, paged(found, planRow, 30))),
    paged(found, groupCard, 30),
  ];
}
