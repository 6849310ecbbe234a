// The user's side of a running show: signals, keys and OSC commands in, status and answers out.
#ifndef COLLAPARTE_CLI_LIVE_CONSOLE_H
#define COLLAPARTE_CLI_LIVE_CONSOLE_H

#include "cli/live/keys.h"
#include "cli/live/status_line.h"
#include "remote/osc/control.h"

/// Set the first four fields.
typedef struct {
  CpDirector director;
  CpStatusLine line;
  int signals;           ///< From cp_signals_hold()
  CpOscControl* control; ///< May be NULL

  CpKeys keys;
  bool has_keys; ///< Whether the terminal is taken
  CpStageReport report;
  double n_answers;    ///< Given lately to OSC commands
  double n_complaints; ///< Made lately of other OSC messages
} CpConsole;

/// Shows the status, and any fault that is new.
void cp_console_show(CpConsole* console, const CpStageReport* report);

/// Serves commands until the next status is due. Returns false once the show is to end.
bool cp_console_serve(CpConsole* console);

/// Restores the terminal, and sums up.
void cp_console_finish(CpConsole* console);

#endif
