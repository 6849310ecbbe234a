#include "gpu/tracker/tracker_cpu.h"

#include "base/error.h"
#include "gpu/pitch_net/network_cpu.h"
#include "gpu/tracker/discount.h"

#include <stdlib.h>

typedef struct {
  CpTracker base;
  CpPitchNet* net;
  CpCpuLattice* lattice;
  CpBelief belief;
  CpWatcher watcher;
  CpEcho echo;
  float tuning;
  int n_results;
  CpBelief results[CP_BATCH_HOPS];
} CpuTracker;

static void restart(CpTracker* tracker, const CpBelief* belief) {
  CpuTracker* const self = (CpuTracker*)tracker;
  cp_cpu_lattice_clear(self->lattice);
  self->belief = *belief;
}

static void discount(CpuTracker* self, const CpSent* sent, CpPitchEvidence* pitches) {
  float attacks[CP_NET_PITCHES];
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    attacks[pitch] = cp_discount(pitches, sent, &self->echo, &self->belief, pitch);
  }
  for (int lag = 0; lag < CP_ECHO_LAGS; ++lag) {
    cp_echo_vote(&self->echo, sent, attacks, lag);
  }
  cp_echo_count(&self->echo);
  if (cp_is_awaited(&self->belief)) {
    cp_echo_try(&self->echo, sent, attacks);
  }
}

static void submit_pitches(CpTracker* tracker, const CpPitchEvidence* pitches) {
  CpuTracker* const self = (CpuTracker*)tracker;
  cp_cpu_lattice_step(self->lattice, pitches, &self->belief);
  self->results[self->n_results++] = self->belief;
  if (pitches && self->watcher.see) {
    self->watcher.see(self->watcher.context, pitches, self->lattice, &self->belief);
  }
}

static void submit(CpTracker* tracker, const float* samples, const CpSent* sent) {
  CpuTracker* const self = (CpuTracker*)tracker;
  CpPitchEvidence pitches;
  if (samples) {
    cp_net_hear(self->net, samples, self->tuning, &pitches);
  }
  if (samples && sent) {
    discount(self, sent, &pitches);
  }
  self->belief.is_accompanied = sent && sent->is_audible;
  submit_pitches(tracker, samples ? &pitches : NULL);
}

static CpStatus collect(CpTracker* tracker, const CpBelief** beliefs, CpError* error) {
  (void)error;
  CpuTracker* const self = (CpuTracker*)tracker;
  self->n_results = 0;
  *beliefs = self->results;
  return CP_OK;
}

static void free_tracker(CpTracker* tracker) {
  CpuTracker* const self = (CpuTracker*)tracker;
  cp_net_free(self->net);
  cp_cpu_lattice_free(self->lattice);
  free(self);
}

CpStatus cp_cpu_tracker_new(const CpTrackerPlan* plan, CpTracker** tracker, CpError* error) {
  CpuTracker* const self = malloc(sizeof *self);
  if (self) {
    *self = (CpuTracker){
        .base = {restart, submit, submit_pitches, collect, free_tracker, {CP_DEVICE_CPU, 0}},
        .net = cp_net_new(),
        .lattice = cp_cpu_lattice_new(&plan->lattice),
        .tuning = plan->tuning};
    if (self->net && self->lattice) {
      *tracker = &self->base;
      return CP_OK;
    }
    free_tracker(&self->base);
  }
  return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory to follow a score of %d events",
                 plan->lattice.n_chords);
}

void cp_cpu_tracker_watch(CpTracker* tracker, CpWatcher watcher) {
  ((CpuTracker*)tracker)->watcher = watcher;
}
