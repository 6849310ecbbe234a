#include "follow/lattice/insight.h"

#include "base/error.h"
#include "follow/lattice/method.h"
#include "gpu/pitch_net/formulas.h"

_Static_assert((int)CP_FEATURE_PITCHES == CP_NET_PITCHES && (int)CP_FEATURE_KINDS == CP_NET_OFF,
               "the features are the pitch network's classes");

size_t cp_follower_events(CpFollower* follower) {
  const CpEvents* const events = cp_lattice_method_parts(follower).events;
  return events ? (size_t)events->n_chords : 0;
}

size_t cp_follower_event_at(CpFollower* follower, size_t piece, double quarter) {
  const CpEvents* const events = cp_lattice_method_parts(follower).events;
  return events ? (size_t)cp_events_chord_at(events, piece, quarter) : 0;
}

CpStatus cp_insight_watch(CpFollower* follower, CpWatcher watcher, CpError* error) {
  CpTracker* const tracker = cp_lattice_method_parts(follower).tracker;
  if (!tracker || tracker->device.kind != CP_DEVICE_CPU) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "alignment, features and probabilities need the lattice method, on the CPU");
  }
  cp_cpu_tracker_watch(tracker, watcher);
  return CP_OK;
}

static void find_features(const CpPitchEvidence* pitches, float* features) {
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    float chances[CP_FEATURE_KINDS];
    cp_net_chances(pitches, pitch, chances);
    for (int kind = 0; kind < CP_FEATURE_KINDS; ++kind) {
      features[kind * CP_FEATURE_PITCHES + pitch] = chances[kind];
    }
  }
}

static void find_chances(const CpCpuLattice* lattice, float scale, float* chances) {
  const CpLattice* const shared = &lattice->shared;
  memset(chances, 0, (size_t)shared->n_chords * sizeof *chances);
  for (int i = 0; i < lattice->n_alive; ++i) {
    const CpRowSum* const sum = &shared->sums[lattice->alive[i]];
    chances[shared->events[cp_event_of(shared, lattice->alive[i], sum->key)].chord] +=
        scale * sum->mass;
  }
}

void cp_insight_show(void* observer, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
                     const CpBelief* belief) {
  const CpObserver* const self = observer;
  if (self->features) {
    find_features(pitches, self->features);
  }
  if (self->chances) {
    find_chances(lattice, belief->scale, self->chances);
  }
  self->on_hop(self->context);
}

CpStatus cp_follower_observe(CpFollower* follower, CpObserver* observer, CpError* error) {
  return cp_insight_watch(follower, (CpWatcher){cp_insight_show, observer}, error);
}
