// The script of the HTML report.

export { start } from '../report/main.js';
