// The user's side of a live run: signals, keys and OSC commands in, status and answers out.
#ifndef COLLAPARTE_CLI_LIVE_CONSOLE_H
#define COLLAPARTE_CLI_LIVE_CONSOLE_H

#include "cli/live/keys.h"
#include "cli/live/status_line.h"
#include "remote/osc/control.h"

/// Set the first five fields.
typedef struct {
  CpCommandHandler handler;
  CpHost* host;
  CpStatusLine line;
  int signals;           ///< From cp_signals_hold()
  CpOscControl* control; ///< May be NULL

  CpKeys keys;
  bool has_keys; ///< Whether the terminal is taken
  CpReport report;
  double n_answers;    ///< Given lately to OSC commands
  double n_complaints; ///< Made lately of other OSC messages
} CpConsole;

/// Shows the status, and any fault that is new.
void cp_console_show(CpConsole* console, const CpReport* report);

/// Serves commands until the next status is due. Returns false once the run is to end.
bool cp_console_serve(CpConsole* console);

/// Restores the terminal, and sums up.
void cp_console_finish(CpConsole* console);

#endif
