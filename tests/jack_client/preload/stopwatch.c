// Times each call of a program's first JACK process callback, and sums up at the exit.
#include "base/monotonic.h"
#include "tests/jack_client/preload/next.h"

#include <jack/jack.h>
#include <stdio.h>
#include <sys/param.h>

enum {
  BINS_PER_US = 10,
  N_BINS = 1000 * BINS_PER_US,
};

static JackProcessCallback timed;
static long counts[N_BINS], n_calls;
static double worst_us;

static int process(jack_nframes_t n_frames, void* data) {
  const double start_s = cp_now_s();
  const int result = timed(n_frames, data);
  const double us = 1e6 * (cp_now_s() - start_s);
  counts[MIN((long)(us * BINS_PER_US), N_BINS - 1)] += 1;
  n_calls += 1;
  worst_us = MAX(worst_us, us);
  return result;
}

CP_API int jack_set_process_callback(jack_client_t* client, JackProcessCallback process_callback,
                                     void* arg) {
  timed = timed ?: process_callback;
  return CP_NEXT(jack_set_process_callback)(
      client, process_callback == timed ? process : process_callback, arg);
}

static double quantile_us(double share) {
  int bin = 0;
  for (long count = counts[0]; (double)count < share * (double)n_calls;) {
    count += counts[++bin];
  }
  return (double)bin / BINS_PER_US;
}

__attribute__((destructor)) static void sum_up(void) {
  if (n_calls > 0) {
    fprintf(stderr, "stopwatch: %ld calls; median %.1f us, 99.9%% %.1f us, worst %.1f us\n",
            n_calls, quantile_us(0.5), quantile_us(0.999), worst_us);
  }
}
