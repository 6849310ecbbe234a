// Adds the timing of a live run to the rehearsals of its first piece.
#ifndef COLLAPARTE_CLI_LIVE_LEARNING_H
#define COLLAPARTE_CLI_LIVE_LEARNING_H

#include "collaparte/engine.h"

/// Set the first two fields. All zero is one that does nothing.
typedef struct {
  CpRehearsals* rehearsals;
  double sample_rate;
  CpSubscription* hops;
} CpLearning;

CpStatus cp_learning_start(CpLearning* learning, CpEngine* engine, CpError* error);

/// Call it every few seconds at least.
void cp_learning_poll(const CpLearning* learning);

/// Once the engine has stopped: saves what was learnt, if anything was, and says so.
CpStatus cp_learning_finish(const CpLearning* learning, const char* path, CpError* error);

#endif
