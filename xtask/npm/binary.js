import { createRequire } from 'node:module';

/** The path of the program, which is in a package of its own for each platform. */
export function binary() {
  const name = `tracepin-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/tracepin${process.platform === 'win32' ? '.exe' : ''}`);
  } catch (cause) {
    throw new Error(`the package ${name} is not installed\nhelp: install it beside tracepin, or build tracepin with cargo`, { cause });
  }
}
