// Takes the scenes of a document, in a world of its own.

export { look } from '../scene/look/look.js';
