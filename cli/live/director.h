// Turns a user's commands, from the keys or from OSC, into orders for the stage.
#ifndef COLLAPARTE_CLI_LIVE_DIRECTOR_H
#define COLLAPARTE_CLI_LIVE_DIRECTOR_H

#include "cli/options/options.h"
#include "jack_client/stage.h"

typedef enum {
  CP_VERB_GOTO, ///< A bar or else a mark; with no value, the last place gone to
  CP_VERB_MARK,
  CP_VERB_LOAD,
  CP_VERB_RESTART, ///< This and those after it take no value
  CP_VERB_START,
  CP_VERB_HOLD,
  CP_VERB_RESUME,
  CP_N_VERBS,
} CpVerb;

/// Set the first four fields.
typedef struct {
  const CpOptions* options;
  const CpRepertoire* repertoire;
  CpStage* stage;
  double from_quarter; ///< That of --from

  size_t piece;       ///< The one that bars and marks refer to
  CpIncident located; ///< The last order to locate, if `n_located` is not 0
  uint64_t n_located;
  bool is_held;
} CpDirector;

/// Finds a verb by its name in OSC. If there is none, the error lists them.
CpStatus cp_verb_find(const char* name, CpVerb* verb, CpError* error);

/// Gives the orders that --from and --count-in stand for.
void cp_director_begin(CpDirector* director);

/// Keeps up with a player who changes piece by themselves.
void cp_director_watch(CpDirector* director, const CpProgress* progress);

/// Sets `answer` to what was done, or to why not. A failure changes nothing.
CpStatus cp_director_obey(CpDirector* director, CpVerb verb, const char* value, CpError* answer);

#endif
