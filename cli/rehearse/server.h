// Reaches the desktop's sound server, be it JACK or PipeWire.
#ifndef COLLAPARTE_CLI_REHEARSE_SERVER_H
#define COLLAPARTE_CLI_REHEARSE_SERVER_H

#include "collaparte/status.h"
#include "jack_client/hardware.h"

/// With no JACK server, it starts the whole program again on PipeWire's JACK library, so call it
/// before anything is read or said.
CpStatus cp_server_find_hardware(CpHardware* hardware, CpError* error);

#endif
