// The connections of a live run, and the player of its recording.
#ifndef COLLAPARTE_CLI_LIVE_PORTS_H
#define COLLAPARTE_CLI_LIVE_PORTS_H

#include "cli/live/state.h"

/// Makes those that the options name.
CpStatus cp_ports_connect(CpLive* live, CpError* error);

/// Says what is left for the user to connect.
void cp_ports_say_loose(const CpLive* live);

/// Joins a server that has come back, whose host then restores the connections. What fails is
/// tried again the next time.
void cp_ports_rejoin(CpLive* live, CpServerState server);

#endif
