// What a command may hold, and what it does to a follower.
#ifndef COLLAPARTE_ENGINE_COMMAND_H
#define COLLAPARTE_ENGINE_COMMAND_H

#include "collaparte/engine.h"

/// Whether a host may give it. Real-time safe.
bool cp_command_is_valid(const CpCommand* command, size_t n_pieces);

/// Call it before the first hop that ends after the command's frame.
void cp_command_apply(const CpCommand* command, CpFollower* follower);

#endif
