// The player's MIDI: notes and pedals for the follower, and the triggers that give commands.
#ifndef COLLAPARTE_ENGINE_MIDI_IN_H
#define COLLAPARTE_ENGINE_MIDI_IN_H

#include "engine/state.h"

/// Takes a CP_COMMAND_PLAY, and queues any command that it triggers. Returns whether the follower
/// has a use for it. For the audio thread, and real-time safe.
bool cp_midi_in_take(CpEngine* engine, const CpCommand* played);

#endif
