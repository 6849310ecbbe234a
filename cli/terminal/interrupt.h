// Lets a command tidy up before a signal ends the program.
#ifndef COLLAPARTE_CLI_TERMINAL_INTERRUPT_H
#define COLLAPARTE_CLI_TERMINAL_INTERRUPT_H

#include <stdbool.h>

/// Puts off SIGINT, SIGTERM, SIGHUP and SIGPIPE, for a few seconds at most.
void cp_interrupt_defer(void);

bool cp_interrupt_is_pending(void);

/// Ends the program by the signal that was put off, if there is one.
void cp_interrupt_resume(void);

/// Makes those signals remove unfinished outputs, and then end the program at once.
void cp_interrupt_remove_drafts(void);

#endif
