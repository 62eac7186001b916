// Tells `tracepin record` what the user does.

export { watch } from '../driver/watch.js';
