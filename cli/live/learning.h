// Adds the timing of each run through a single piece to its rehearsals, and keeps their file up to
// date meanwhile, so that a kill loses a few seconds at most.
#ifndef COLLAPARTE_CLI_LIVE_LEARNING_H
#define COLLAPARTE_CLI_LIVE_LEARNING_H

#include "cli/history/data_folder.h"
#include "collaparte/engine.h"

/// All zero is one that does nothing.
typedef struct {
  const char* path;
  CpDataPath history;
  CpRehearsals* rehearsals; ///< A copy, since the conductor reads the repertoire's
  double sample_rate;
  CpSubscription* hops;

  bool is_in_run;
  int n_unsaved_hops; ///< Since the first that brought news
  size_t n_notes;     ///< That the ended runs have timed
  bool has_warned;
} CpLearning;

/// Gives the repertoire the user's history of the followed part, or else says why not.
void cp_learning_recall(CpLearning* learning, CpRepertoire* repertoire);

/// It does nothing unless `path` is set, and the repertoire has that file's rehearsals.
CpStatus cp_learning_start(CpLearning* learning, const CpRepertoire* repertoire, CpEngine* engine,
                           int sample_rate, CpError* error);

/// Call it every few seconds at least.
void cp_learning_poll(CpLearning* learning);

/// Once the engine has stopped: saves what was learnt, if anything was, says so, and clears it.
CpStatus cp_learning_finish(CpLearning* learning, CpError* error);

#endif
