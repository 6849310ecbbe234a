// `collaparte live`.
#ifndef COLLAPARTE_CLI_LIVE_LIVE_H
#define COLLAPARTE_CLI_LIVE_LIVE_H

#include "cli/options/options.h"

/// Follows until a signal comes or the recording ends. It leaves those signals blocked.
CpStatus cp_live_command(const CpOptions* options, CpError* error);

#endif
