// Makes every output sound with the player, whatever its way to the speakers.
#ifndef COLLAPARTE_JACK_CLIENT_LATENCY_H
#define COLLAPARTE_JACK_CLIENT_LATENCY_H

#include "jack_client/process.h"

/// Sets the phase's lead and each output's delay from the graph's present latencies. `offset_s`
/// adds to the lead. Not real-time safe.
void cp_latency_update(CpProcess* process, double offset_s);

#endif
