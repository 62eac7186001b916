// Evaluates a state's code in a page that is not recorded.

export { evaluate } from '../driver/plain.js';
