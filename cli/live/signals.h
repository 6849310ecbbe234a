// Signals, held back and read from a descriptor, so that the receivers are stopped and the terminal
// is restored before any takes effect.
#ifndef COLLAPARTE_CLI_LIVE_SIGNALS_H
#define COLLAPARTE_CLI_LIVE_SIGNALS_H

#include "collaparte/status.h"

#include <stdbool.h>

/// Opens the descriptor. Call it before any thread starts, since threads inherit the choice.
CpStatus cp_signals_hold(int* descriptor, CpError* error);

/// Takes a signal that is waiting. All but SIGTSTP ask for the end.
int cp_signals_take(int descriptor);

/// Lets a SIGTSTP take effect after all, and returns when the job is continued.
void cp_signals_suspend(void);

/// Ends the program, blaming the JACK server, unless it is called again with 0 within that time.
void cp_signals_set_deadline(unsigned seconds);

/// While this is on, a new SIGINT or SIGTERM ends the program at once, as it would any other.
void cp_signals_let_through(int descriptor, bool is_on);

#endif
