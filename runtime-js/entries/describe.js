// Tells `tracepin record --playwright` what a test acts on.

export * from '../driver/describe.js';
