// When another function may stand in a recorded one's place.

/**
 * @param {object} facts
 * @param {boolean} facts.recordedExists Today's code still has the recorded function.
 * @param {boolean} facts.todayIsKnown The one in its place is in the recording too.
 * @param {boolean} facts.isCalled The host calls it later on the tape, so the state replay compares what it does.
 * @returns {Format.Leniency | undefined}
 */
export function excuseForFunction({ recordedExists, todayIsKnown, isCalled }) {
  if (recordedExists && todayIsKnown) return undefined;
  if (isCalled) return 'wrapped-callback';
  return recordedExists || todayIsKnown ? undefined : 'unmatched-function';
}
