// The one loop over the conductor, the accompanist and the cues. For the audio thread, and
// real-time safe.
#ifndef COLLAPARTE_ENGINE_PERFORM_H
#define COLLAPARTE_ENGINE_PERFORM_H

#include "engine/state.h"

/// Queues and publishes all that falls due before `frame`.
void cp_perform_until(CpEngine* engine, uint64_t frame);

/// Sends a message of the accompaniment, no earlier than the last. One of the player's own part is
/// not discounted, which would hide the player, and a backing does not take its place.
void cp_perform_note(CpEngine* engine, CpMidiMessage* note, bool is_players_own);

/// Takes the follower's next estimate.
void cp_perform_hear(CpEngine* engine, const CpEstimate* estimate);

/// Performs up to the command's frame, obeys it, and passes it on to the follower.
void cp_perform_command(CpEngine* engine, const CpCommand* command);

#endif
