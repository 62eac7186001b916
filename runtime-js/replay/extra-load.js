// Explains a boot that differs because today's code does more at load time than the recorded code did.

const NAMED = 3;

/**
 * Looks for module variables that the recording lacks, and that hold an instance of a recorded class.
 * @type {(bench: import('./bench.js').Bench) => string | undefined}
 */
export function extraLoad({ session, heap, pairing }) {
  const shifted = new Set(pairing.differences.map(({ key }) => key));
  const extras = session.program.files
    .flatMap(({ variables }) => variables.filter(({ id, atModuleScope }) => id === null && atModuleScope))
    .flatMap((variable) => {
      const { ref, snapshot } = heap.objects.get(session.onlyCell(variable)?.get()) ?? {};
      if (ref !== null || snapshot?.kind !== 'object' || !heap.objects.get(snapshot.proto)?.ref) return [];
      const isSuspect = snapshot.keys.some((key) => shifted.has(/** @type {string} */ (key)));
      return [{ name: `${variable.name} (${variable.file.entry.name})`, isSuspect }];
    });
  if (extras.length === 0) return undefined;
  // One with an `id` of its own says more about shifted ids than a spare vector does.
  extras.sort((a, b) => Number(b.isSuspect) - Number(a.isSuspect));
  const names = extras.slice(0, NAMED).map(({ name }) => name);
  const more = extras.length > NAMED ? ` and ${extras.length - NAMED} more` : '';
  const { extraDraws } = session.player;
  return `${names.join(', ')}${more}${extraDraws > 0 ? `; extra random values: ${extraDraws}` : ''}`;
}
