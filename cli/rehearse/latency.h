// The latency that the sound server does not know of, which is found once for each set of devices.
#ifndef COLLAPARTE_CLI_REHEARSE_LATENCY_H
#define COLLAPARTE_CLI_REHEARSE_LATENCY_H

#include "cli/options/options.h"

/// Sets `offset_ms` for the options' first input and their speakers. It is recalled, or else
/// measured, or else asked for.
void cp_latency_find(CpOptions* options);

#endif
