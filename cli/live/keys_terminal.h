// The terminal on stdin, set to pass on single keys without showing them.
#ifndef COLLAPARTE_CLI_LIVE_KEYS_TERMINAL_H
#define COLLAPARTE_CLI_LIVE_KEYS_TERMINAL_H

#include <stdbool.h>

/// Whether a descriptor is a terminal in which this job is not in the background.
bool cp_terminal_is_ours(int descriptor);

/// Sets the terminal up if it is ours, and says whether keys can be read. Call it now and then,
/// since the job can be stopped, or moved to the background and back, unawares. A crash restores
/// it.
bool cp_terminal_take(void);

/// Puts it back as it was found, if it was taken. Safe in a signal handler.
void cp_terminal_restore(void);

#endif
