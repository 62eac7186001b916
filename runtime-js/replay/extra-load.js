// Explains a boot that differs because today's code does more at load time than the recorded code did.

const NAMED = 3;

/** @typedef {import('./booted.js').BootedProgram} BootedProgram */

/** @type {(booted: BootedProgram, proto: object | null) => boolean} Whether a class in this chain uses a variable that the boot left different. */
function usesShifted(booted, proto) {
  const { heap, pairing, program } = booted;
  const snapshot = proto && heap.objects.get(proto)?.snapshot;
  if (!snapshot) return false;
  const constructor = snapshot.values[snapshot.keys.indexOf('constructor')];
  const fn = typeof constructor === 'function' && program.functionOf(constructor);
  const isShifted = fn && program.mentionedBy(fn).some(({ id }) => pairing.differing.has(id));
  return isShifted || usesShifted(booted, snapshot.proto);
}

/**
 * Looks for module variables that the recording lacks, and that hold an instance of a class that counts its instances
 * or the like. A spare vector shifts nothing.
 * @type {(booted: BootedProgram) => string | undefined}
 */
export function extraLoad(booted) {
  const { session, heap, program } = booted;
  const extras = program.files
    .flatMap(({ variables }) => variables.filter(({ id, atModuleScope }) => id === null && atModuleScope))
    .filter((variable) => {
      const entry = heap.objects.get(Object(session.onlyCell(variable)?.get()));
      return entry?.ref === null && usesShifted(booted, entry.snapshot.proto);
    });
  if (extras.length === 0) return undefined;
  const named = extras.slice(0, NAMED);
  const files = [...new Set(named.map(({ file }) => file.entry.name))];
  const more = extras.length > NAMED ? ` and ${extras.length - NAMED} more` : '';
  const { extraDraws } = session.port.series;
  const draws = extraDraws > 0 ? `; extra random values: ${extraDraws}` : '';
  return `${named.map(({ name }) => name).join(', ')} (${files.join(', ')})${more}${draws}`;
}
