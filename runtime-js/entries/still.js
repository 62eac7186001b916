// Runs first in each page that is held still.

export { holdStill } from '../scene/page.js';
