// What `live` shows on stderr. On a terminal it is one line, redrawn. Elsewhere, as in a log or
// from the background, it is a line for each new bar, piece or state.
#ifndef COLLAPARTE_CLI_LIVE_STATUS_LINE_H
#define COLLAPARTE_CLI_LIVE_STATUS_LINE_H

#include "cli/live/report.h"

/// Set the first two fields.
typedef struct {
  const CpRepertoire* repertoire;
  double sample_rate;

  // Of the last line.
  const char* state;
  size_t piece;
  int bar;
} CpStatusLine;

void cp_status_line_show(CpStatusLine* line, const CpReport* report);

/// Shows a prompt and what has been typed, in place of the status.
void cp_status_line_ask(const char* prompt, const char* typed);

/// Prints a message above the line.
__attribute__((format(printf, 1, 2))) void cp_status_line_say(const char* format, ...);

/// Replaces the line with a summary of the run.
void cp_status_line_finish(const CpStatusLine* line, const CpReport* report);

#endif
