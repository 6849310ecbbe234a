// A progress bar on the last line of stderr.
#ifndef COLLAPARTE_CLI_TERMINAL_PROGRESS_H
#define COLLAPARTE_CLI_TERMINAL_PROGRESS_H

#include "collaparte/array.h"

#include <stdbool.h>

typedef struct {
  bool is_shown;
  double total_s; ///< 0 if unknown; then only the time is shown
  double done_s;
  double next_draw_s; ///< On the monotonic clock
  bool is_drawn;
} CpProgressBar;

/// Shows that `step_s` more of the audio is done. Draws at most ten times a second.
void cp_progress_advance(CpProgressBar* progress, double step_s);

/// Starts a bar for an array tool, which appears on a terminal once the work has lasted a while.
CpOnProgress cp_progress_start(CpProgressBar* progress);

/// Wipes the bar, if it was drawn, until the next advance.
void cp_progress_clear(CpProgressBar* progress);

#endif
