// A progress bar on a terminal's last line.
#ifndef COLLAPARTE_CLI_PROGRESS_H
#define COLLAPARTE_CLI_PROGRESS_H

#include <stdio.h>

typedef struct {
  FILE* terminal;
  double total_s;     ///< 0 if unknown; then only the time is shown
  double next_draw_s; ///< On the monotonic clock; 0 until the first drawing
} CpProgress;

/// Shows that `done_s` of a recording are done. Draws at most ten times a second.
void cp_progress_show(CpProgress* progress, double done_s);

/// Wipes the bar, if it was drawn.
void cp_progress_clear(const CpProgress* progress);

#endif
