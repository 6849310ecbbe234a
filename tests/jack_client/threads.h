// The threads behind the process callback, with a follower on the CPU and no OSC destination.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_THREADS_H
#define COLLAPARTE_TESTS_JACK_CLIENT_THREADS_H

#include "jack_client/worker.h"

typedef struct {
  CpRepertoire repertoire;
  const CpScore* score;
  CpOsc* osc;
  CpRelay* relay;
  CpReporter reporter;
  CpScribe scribe;
  CpWorker worker;
} CpCrew;

/// `recorder` may be NULL.
void cp_crew_start(CpCrew* crew, const CpScore* score, int sample_rate, CpRecorder* recorder);

/// Lets them finish what is queued. The worker can still be looked at.
void cp_crew_stop(CpCrew* crew);

#endif
