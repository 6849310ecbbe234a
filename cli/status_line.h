// What `live` shows on stderr. On a terminal it is one line, redrawn. Elsewhere, as in a log, it
// is a line for each new bar, piece or state.
#ifndef COLLAPARTE_CLI_STATUS_LINE_H
#define COLLAPARTE_CLI_STATUS_LINE_H

#include "jack_client/stage.h"

typedef struct {
  const CpRepertoire* repertoire;
  double sample_rate;
  bool on_terminal;
  bool shown; ///< Whether there has been a line, with the state, piece and bar below
  CpState state;
  size_t piece;
  int bar;
} CpStatusLine;

CpStatusLine cp_status_line_start(const CpRepertoire* repertoire, int sample_rate);
void cp_status_line_show(CpStatusLine* line, const CpStageReport* report);

/// Replaces the line with a summary of the run.
void cp_status_line_finish(const CpStatusLine* line, const CpStageReport* report);

#endif
