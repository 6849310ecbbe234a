// What `rehearse` remembers of a player's timing in one piece.
#ifndef COLLAPARTE_CLI_HISTORY_HISTORY_H
#define COLLAPARTE_CLI_HISTORY_HISTORY_H

#include "cli/history/data_folder.h"
#include "collaparte/repertoire.h"

/// The rehearsals file of the first piece's followed parts. The score may have been moved, renamed
/// or corrected since.
CpStatus cp_history_find(const CpRepertoire* repertoire, CpDataPath* path, CpError* error);

/// Prints how much of each bar is remembered, and at what tempo.
CpStatus cp_history_show(const char* path, CpRepertoire* repertoire, CpError* error);

/// Deletes the file, which need not exist.
CpStatus cp_history_forget(const char* path, CpError* error);

#endif
