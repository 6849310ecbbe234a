// Stands in for the JACK server, to run the real callback, rings and threads as fast as they go.
// Each cycle waits for the worker, so a run gives the same result however busy the machine is.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_TREADMILL_H
#define COLLAPARTE_TESTS_JACK_CLIENT_TREADMILL_H

#include "jack_client/process.h"

typedef struct {
  const CpScore* whole;
  const CpScore* solo; ///< Its first part, of two
  int sample_rate;     ///< A multiple of CP_HOPS_PER_S
  jack_nframes_t first_time;
  void (*on_midi)(uint64_t frame, const uint8_t* midi);
  void (*on_estimate)(const CpEstimate* estimate); ///< On the worker's thread
} CpTreadmillOptions;

void cp_treadmill_start(const CpTreadmillOptions* options);
void cp_treadmill_cycle(const float* samples, jack_nframes_t n_frames);
void cp_treadmill_stop(void);

#endif
