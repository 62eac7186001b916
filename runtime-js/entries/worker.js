// Runs first in a worker, to offer it the recorder.

export { offerRecorder } from '../driver/worker.js';
