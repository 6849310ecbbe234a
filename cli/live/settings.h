// The options that decide where the follower goes, written down for a recording.
#ifndef COLLAPARTE_CLI_LIVE_SETTINGS_H
#define COLLAPARTE_CLI_LIVE_SETTINGS_H

#include "cli/options/options.h"

/// Returns the text of a settings file, to be freed, or NULL if memory ran out. `device` is the
/// one in use.
char* cp_settings_for_replay(const CpOptions* options, CpDevice device);

#endif
