// Compares all that the two programs hold at the end of a step.

import { clip } from '../compare/findings.js';
import { codeOf } from '../offline/details.js';
import { CONSTANT, isAssigned, mentionsOf } from '../offline/mentions.js';
import { isObject } from '../value/builtins.js';
import { Walk } from './walk.js';

/** @typedef {import('./side.js').Variable} Variable */

/** @type {(recorded: Variable, today: Variable, side: import('./side.js').Side) => boolean} A list has become a column, an object its class, or a counter the constant that it started from. */
function hasOtherRole(recorded, { name, value }, { session, step, versions }) {
  if (Array.isArray(recorded.value) && name !== recorded.name && versions.hasBecomeKey(recorded.name)) return true;
  if (!isObject(value)) return step > 0 && CONSTANT.test(name) && !CONSTANT.test(recorded.name);
  const code = isObject(recorded.value) && typeof recorded.value === 'object' && codeOf(session, value);
  return !!code && code.file.source(code).startsWith('class');
}

/** @type {(recorded: Variable, today: Variable, sides: import('./side.js').Side[]) => boolean} A variable has become the constant that other state starts from, as in `{ items: ITEMS }`. */
function isSeed(recorded, today, sides) {
  if (!CONSTANT.test(today.name) || !sides[1].versions.touched.has(recorded.name)) return false;
  const [before, now] = [recorded, today].map(({ name }, side) => mentionsOf(sides[side].session.program, name));
  /** @type {(mention: import('../offline/mentions.js').Mention) => boolean} */
  const seeds = ({ before, after }) =>
    /[\w$]\s*[:=]\s*(?:\[\.\.\.)?$/.test(before) && /^(?:\.slice\(\))?\s*[,;}\]]/.test(after);
  const uses = now.filter((mention) => !/\bconst $|\b(?:import|export) \{[^}]*$/.test(mention.before));
  return before.filter(isAssigned).length > 1 && uses.length > 0 && uses.every(seeds);
}

/** @type {(forms: import('./forms.js').Forms, sides: import('./side.js').Side[], histories?: import('./histories.js').Histories) => Walk} */
export function walkState(forms, sides, histories) {
  const walk = new Walk(
    forms,
    sides.map(({ look }) => look),
  );
  const { looseVariables } = forms.versions;
  const [recorded, today] = sides.map((side) => side.variables().filter(({ id }) => !looseVariables.has(id)));
  const byId = new Map(today.filter(({ id }) => id !== null).map((variable) => [variable.id, variable]));
  const [paired, parted] = [new Set(), new Set()];
  for (const variable of recorded) {
    const counterpart = byId.get(variable.id);
    if (!counterpart) continue;
    if (isSeed(variable, counterpart, sides)) {
      if (sides[1].step === 0)
        walk.values(variable.value, counterpart.value, walk.root(counterpart.name, [variable.name]));
      parted.add(variable);
      continue;
    }
    if (hasOtherRole(variable, counterpart, sides[1])) {
      parted.add(variable).add(counterpart);
      continue;
    }
    paired.add(variable).add(counterpart);
    walk.values(variable.value, counterpart.value, walk.root(counterpart.name, [variable.name]));
  }
  [recorded, today].forEach((variables, side) => {
    for (const variable of variables) {
      const { name, id, value, isDeclared } = variable;
      // A matched variable of a closure is seen only once its function has run.
      const isMatched = id !== null && sides[1 - side].session.program.variableById.has(id);
      if (paired.has(variable) || (isMatched && !parted.has(variable))) continue;
      const sort = isDeclared ? 'variable' : 'global';
      walk.strays[side].push({ path: [name], value, spot: walk.root(name, [name]), sort });
    }
  });
  walk.finish(histories);
  return walk;
}

/** @type {(walk: Walk, columns: import('./columns.js').Columns) => void} Adds to a finished walk what differs in regrouped state. */
export function compareRegrouped(walk, columns) {
  const { forms, uncompared, reformed } = walk;
  const looks = walk.looksAtUncompared();
  for (const [from, to] of columns.pairs(uncompared, looks, reformed)) {
    forms.move(from, to, false);
    const trial = new Walk(forms, looks);
    trial.lists(from.column.values, to.column.values, to.spot);
    if (trial.mismatches.length === 0) continue;
    const [recorded, today] = [from, to].map(({ value }) => clip(String(value), 200) || '(none)');
    walk.mismatch(walk.root(to.spot.place.describe(), [...from.spot.names, ...to.spot.names]), recorded, today);
  }
}
