// Goes into each file that `tracepin instrument` writes.

export { recordStandalone } from '../record/standalone.js';
