// Runs first in each document and worker of a visit that may be confined.

export { guardSockets } from '../driver/sockets.js';
