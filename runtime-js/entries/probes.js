// What the driver asks of a page, in a world of its own.

export * from '../driver/controls.js';
export * from '../driver/find.js';
export * from '../driver/probes.js';
export * from '../driver/selector.js';
export * from '../driver/shown.js';
