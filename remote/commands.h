// A user's commands as words, such as "goto 12", from the keys or the network to the engine.
#ifndef COLLAPARTE_REMOTE_COMMANDS_H
#define COLLAPARTE_REMOTE_COMMANDS_H

#include "collaparte/engine.h"

typedef enum {
  CP_VERB_GOTO, ///< A bar or else a mark; with no value, the last place gone to
  CP_VERB_MARK,
  CP_VERB_LOAD,
  CP_VERB_LOOP, ///< This and the next five are in remote/practice.h
  CP_VERB_TEMPO,
  CP_VERB_VOLUME,
  CP_VERB_FOLLOW,
  CP_VERB_GUIDE,
  CP_VERB_LEAD_IN,
  CP_VERB_RESTART, ///< This and those after it take no value
  CP_VERB_START,
  CP_VERB_HOLD,
  CP_VERB_RESUME,
  CP_VERB_NOTE,
  CP_N_VERBS,
} CpVerb;

/// It holds no state, so any number of threads may use one.
typedef struct {
  CpEngine* engine;
  const CpRepertoire* repertoire;
  const char* only_name; ///< Of the score, if the repertoire has no names
  int count_in_bars;     ///< Of a start
  bool gives_note;       ///< Before a start
  /// Another part needs another engine. Its name is left here, for the host to take and free
  _Atomic(char*)* wanted_part;
} CpCommandHandler;

/// A piece as it was loaded, which stays the same whichever part or hand is followed.
static inline const CpScore* cp_written_score(const CpRepertoire* repertoire, size_t piece) {
  return repertoire->originals && repertoire->originals[piece] ? repertoire->originals[piece]
                                                               : repertoire->scores[piece];
}

const char* cp_piece_name(const CpCommandHandler* self, size_t piece);

/// Finds a verb by its name. If there is none, the error lists them.
CpStatus cp_verb_find(const char* name, CpVerb* verb, CpError* error);

/// As cp_engine_command(), with a reason if it fails.
CpStatus cp_give_command(const CpCommandHandler* handler, const CpCommand* command, CpError* error);

/// Sets `answer` to what was done, or to why not. A failure changes nothing.
CpStatus cp_handle_command(const CpCommandHandler* handler, CpVerb verb, const char* value,
                           CpError* answer);

#endif
