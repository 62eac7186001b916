// The time that a search has used. The work of built-ins counts no steps.

/** @type {() => number} */
export const cpuSeconds = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1e6;
