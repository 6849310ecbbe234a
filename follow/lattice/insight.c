#include "follow/lattice/insight.h"

#include "base/error.h"
#include "base/quarters.h"
#include "follow/lattice/method.h"
#include "gpu/pitch_net/formulas.h"

_Static_assert((int)CP_FEATURE_PITCHES == CP_NET_PITCHES && (int)CP_FEATURE_KINDS == CP_NET_OFF,
               "the features are the pitch network's classes");

size_t cp_follower_events(CpFollower* follower) {
  const CpEvents* const events = cp_lattice_method_parts(follower).events;
  return events ? (size_t)events->count : 0;
}

size_t cp_follower_event_at(CpFollower* follower, size_t piece, double quarter) {
  const CpEvents* const events = cp_lattice_method_parts(follower).events;
  if (!events) {
    return 0;
  }
  const int event = cp_events_find(events, &events->pieces[piece], quarter);
  const bool is_later = events->quarters[event] > quarter + CP_SAME_QUARTER;
  return (size_t)(event - (is_later && event > events->pieces[piece].first));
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

void cp_insight_show(void* observer, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
                     const CpBelief* belief) {
  const CpObserver* const self = observer;
  if (self->features) {
    find_features(pitches, self->features);
  }
  for (int i = 0; self->chances && i < lattice->shared.n_events; ++i) {
    self->chances[i] = lattice->shared.row_masses[i] * belief->scale;
  }
  self->on_hop(self->context);
}

CpStatus cp_follower_observe(CpFollower* follower, CpObserver* observer, CpError* error) {
  return cp_insight_watch(follower, (CpWatcher){cp_insight_show, observer}, error);
}
