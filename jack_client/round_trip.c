#include "jack_client/round_trip.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "jack_client/graph.h"

#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

// A band that the speakers of any laptop have.
static const double LOW_HZ = 400;
static const double HIGH_HZ = 3600;
static const double SWEEP_S = 0.2;
static const double LOUDNESS = 0.15;
static const double WAKE_S = 0.6; // A card that was asleep loses what it is given at first
static const double LONGEST_S = 1;
static const double PATIENCE_S = 5;
// The match must stand this far above that of noise, which by chance reaches about 4.5.
static const double LEAST_CONTRAST = 8;

typedef struct {
  jack_client_t* client;
  jack_port_t *input, *output;
  size_t n_sweep, n_heard;
  float *sweep, *heard;
  atomic_bool is_connected, is_done;

  // The callback's own.
  bool has_begun;
  jack_nframes_t start; ///< Of the sweep. By JACK's count, so an xrun shifts nothing
} Probe;

/// The process callback. Real-time safe.
static int run(jack_nframes_t n_frames, void* data) {
  Probe* const self = data;
  const float* const input = jack_port_get_buffer(self->input, n_frames);
  float* const output = jack_port_get_buffer(self->output, n_frames);
  const jack_nframes_t now = jack_last_frame_time(self->client);
  if (!self->has_begun) {
    self->has_begun = self->is_connected;
    self->start = now + (jack_nframes_t)(WAKE_S * jack_get_sample_rate(self->client));
  }
  const bool is_done = self->is_done;
  for (jack_nframes_t i = 0; i < n_frames; ++i) {
    const jack_nframes_t at = now + i - self->start;
    output[i] = at < self->n_sweep ? self->sweep[at] : 0;
    if (at < self->n_heard && !is_done) {
      self->heard[at] = input[i];
    }
  }
  self->is_done = is_done || (int32_t)(now - self->start) >= (int32_t)self->n_heard;
  return 0;
}

static void make_sweep(const Probe* self) {
  for (size_t i = 0; i < self->n_sweep; ++i) {
    const double share = (double)i / (double)self->n_sweep;
    const double waves = SWEEP_S * share * (LOW_HZ + (HIGH_HZ - LOW_HZ) * share / 2);
    self->sweep[i] = (float)(LOUDNESS * sin(M_PI * share) * sin(2 * M_PI * waves));
  }
}

/// The delay of the first strong match, since an echo may be stronger; or NAN. It spoils `heard`.
static double find_sweep(const Probe* self) {
  const size_t n_delays = self->n_heard - self->n_sweep;
  float* const matches = self->heard;
  double best = 0;
  double power = 0;
  for (size_t delay = 0; delay < n_delays; ++delay) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < self->n_sweep; ++i) {
      sum += self->sweep[i] * self->heard[delay + i];
    }
    matches[delay] = fabsf(sum);
    best = fmax(best, matches[delay]);
    power += (double)sum * sum / (double)n_delays;
  }
  for (size_t delay = 0; best > LEAST_CONTRAST * sqrt(power) && delay < n_delays; ++delay) {
    if (matches[delay] > 0.7 * best) {
      return (double)delay;
    }
  }
  return NAN;
}

static CpStatus listen(Probe* self, const char* const* speakers, size_t n_speakers,
                       const char* microphone, CpError* error) {
  jack_client_t* const client = self->client;
  CpStatus status = cp_graph_add_port(client, "in", JACK_DEFAULT_AUDIO_TYPE,
                                      JackPortIsInput | JackPortIsTerminal, &self->input, error);
  status = status ? status
                  : cp_graph_add_port(client, "out", JACK_DEFAULT_AUDIO_TYPE,
                                      JackPortIsOutput | JackPortIsTerminal, &self->output, error);
  status = status ? status : cp_graph_activate(client, run, self, error);
  status = status ? status : cp_graph_connect_named(client, &self->input, 1, microphone, error);
  for (size_t i = 0; status == CP_OK && i < n_speakers; ++i) {
    status = cp_graph_connect_named(client, &self->output, 1, speakers[i], error);
  }
  self->is_connected = status == CP_OK;
  for (const double end_s = cp_now_s() + PATIENCE_S; status == CP_OK && !self->is_done;) {
    cp_sleep_until(cp_now_s() + SWEEP_S / 4);
    if (cp_now_s() > end_s) {
      status = CP_FAIL(error, CP_ERR_IO, "the sound server hangs; check the sound card");
    }
  }
  return status;
}

CpStatus cp_round_trip_measure(const char* name, const char* const* speakers, size_t n_speakers,
                               const char* microphone, CpRoundTrip* trip, CpError* error) {
  Probe probe = {0};
  CpStatus status = cp_graph_join(name, &probe.client, error);
  if (status != CP_OK) {
    return status;
  }
  const double rate = jack_get_sample_rate(probe.client);
  probe.n_sweep = (size_t)(SWEEP_S * rate);
  probe.n_heard = (size_t)((SWEEP_S + LONGEST_S) * rate);
  probe.sweep = calloc(probe.n_sweep + probe.n_heard, sizeof(float));
  status = probe.sweep ? CP_OK : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    probe.heard = probe.sweep + probe.n_sweep;
    make_sweep(&probe);
    status = listen(&probe, speakers, n_speakers, microphone, error);
  }
  if (status == CP_OK) {
    trip->reported_s = (cp_graph_latency_frames(probe.input, JackCaptureLatency) +
                        cp_graph_latency_frames(probe.output, JackPlaybackLatency)) /
                       rate;
  }
  jack_client_close(probe.client);
  if (status == CP_OK) {
    trip->measured_s = find_sweep(&probe) / rate;
  }
  free(probe.sweep);
  return status;
}
