// Runs first in each page, frame and worker that is recorded.

export { recordPage } from '../record/page.js';
