// The ways on from a finding. They come with the data, and are those that the terminal prints.

import { h } from './dom.js';

/** @type {{command: string, code: HTMLElement, field: HTMLInputElement}[]} */
const unfinished = [];
let reason = '';

/** @type {(command: string) => string} tracepin refuses the ellipsis, so a command cannot be pasted unfinished. */
const withReason = (command) => `${command} --reason=${reason.trim() ? `'${reason.replaceAll("'", "'\\''")}'` : '…'}`;

/** @type {(text: string) => HTMLElement} */
export const commandOf = (text) => h('code.command', {}, text);

/** @type {(command: string) => HTMLElement} One reason fills in every command. */
function intended(command) {
  const input = () => {
    reason = field.value;
    for (const other of unfinished) {
      other.code.textContent = withReason(other.command);
      if (other.field !== field) other.field.value = reason;
    }
  };
  const attributes = { input, value: reason, placeholder: 'Why does it change?', 'aria-label': 'Reason' };
  const field = /** @type {HTMLInputElement} */ (h('input.reason', attributes));
  const code = commandOf(withReason(command));
  unfinished.push({ command, code, field });
  return h('p.intended', {}, h('span.muted', {}, 'If intended '), code, field);
}

/** @type {(advice: import('./data.js').Advice) => HTMLElement} */
export const adviceOf = ({ next, ifIntended, help = [] }) =>
  h(
    'div.advice',
    {},
    next.map((command) => h('p.next', {}, h('span.muted', {}, 'Next '), commandOf(command))),
    ifIntended.map(intended),
    help.map((line) => h('p.muted', {}, line)),
  );
