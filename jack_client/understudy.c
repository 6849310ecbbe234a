#include "jack_client/understudy.h"

#include <math.h>

enum {
  KEPT_HOPS = 2 * CP_HOPS_PER_S, // More learns the tuning and tempo better, but takes longer
  MAX_ENTRIES = 4096,
};

// If it ends up further than this from the principal, the principal knew better.
static const double SAME_PLACE_QUARTERS = 2;

typedef struct {
  size_t n_frames; ///< Of a hop; 0 for an incident
  CpEstimate estimate;
  CpIncident incident;
} Entry;

bool cp_understudy_init(CpUnderstudy* understudy, CpFollower* follower) {
  *understudy = (CpUnderstudy){.follower = follower};
  return cp_ring_init(&understudy->entries, sizeof(Entry), MAX_ENTRIES) &&
         cp_ring_init(&understudy->samples, sizeof(float), cp_follower_frames(follower, KEPT_HOPS));
}

void cp_understudy_clear(CpUnderstudy* understudy) {
  cp_ring_clear(&understudy->entries);
  cp_ring_clear(&understudy->samples);
}

static bool take_oldest(CpUnderstudy* self, Entry* entry, float* hop) {
  return cp_ring_read(&self->entries, entry, 1) &&
         cp_ring_read(&self->samples, hop, entry->n_frames) == entry->n_frames;
}

/// Moves an estimate on by an entry.
static void pass(CpEstimate* estimate, const Entry* entry) {
  const CpIncident* const incident = &entry->incident;
  if (entry->n_frames > 0) {
    *estimate = entry->estimate;
  } else if (incident->kind == CP_INCIDENT_LOST) {
    estimate->frame += incident->n_lost;
  } else if (incident->kind == CP_INCIDENT_LOCATE) {
    *estimate =
        (CpEstimate){estimate->frame, CP_WAITING, incident->piece, .quarter = incident->quarter};
  }
}

static void add(CpUnderstudy* self, const Entry* entry, const float* samples) {
  const size_t spare = self->samples.capacity - cp_follower_frames(self->follower, KEPT_HOPS);
  while (cp_ring_space(&self->entries) == 0 ||
         cp_ring_space(&self->samples) < spare + entry->n_frames) {
    Entry oldest;
    take_oldest(self, &oldest, (float[CP_MAX_HOP_FRAMES]){0});
    pass(&self->before, &oldest);
  }
  cp_ring_write(&self->entries, entry, 1);
  cp_ring_write(&self->samples, samples, entry->n_frames);
  pass(&self->latest, entry);
}

void cp_understudy_add_incident(CpUnderstudy* understudy, const CpIncident* incident) {
  add(understudy, &(Entry){.incident = *incident}, &(float){0});
}

void cp_understudy_add_hop(CpUnderstudy* understudy, const float* samples, size_t n_frames,
                           const CpEstimate* estimate) {
  add(understudy, &(Entry){.n_frames = n_frames, .estimate = *estimate}, samples);
}

CpStatus cp_understudy_step_in(CpUnderstudy* understudy, CpError* error) {
  CpFollower* const follower = understudy->follower;
  CpEstimate own = understudy->before;
  if (own.frame > 0) {
    // At some rates hops differ in length by a frame, so its own may add up to one more than the
    // principal's. Frames can only be skipped, so it starts one short and evens up at the end.
    cp_follower_skip(follower, --own.frame);
    cp_follower_take_up(follower, &own);
  }
  float hop[CP_MAX_HOP_FRAMES] = {0};
  CpStatus status = CP_OK;
  for (Entry entry; status == CP_OK && take_oldest(understudy, &entry, hop);) {
    if (entry.n_frames > 0) {
      status = cp_follower_hear(follower, hop, &entry.estimate, error);
    } else {
      cp_incident_tell_follower(&entry.incident, follower);
    }
    pass(&own, &entry);
  }
  const CpEstimate* const latest = &understudy->latest;
  if (own.piece != latest->piece || fabs(own.quarter - latest->quarter) > SAME_PLACE_QUARTERS) {
    cp_follower_take_up(follower, latest);
  }
  cp_follower_skip(follower, latest->frame - own.frame);
  return status;
}
