#include "engine/standby.h"

#include <math.h>

enum {
  KEPT_HOPS = 2 * CP_HOPS_PER_S, // More learns the tuning and tempo better, but takes longer
  MAX_ENTRIES = 4096,
};

// If it ends up further than this from the primary, the primary knew better.
static const double SAME_PLACE_QUARTERS = 2;

typedef struct {
  size_t n_frames; ///< Of a hop; 0 for a command
  CpEstimate estimate;
  CpCommand command;
} Entry;

bool cp_standby_init(CpStandby* standby, CpFollower* follower) {
  *standby = (CpStandby){.follower = follower};
  return cp_ring_init(&standby->entries, sizeof(Entry), MAX_ENTRIES) &&
         cp_ring_init(&standby->samples, sizeof(float), cp_follower_frames(follower, KEPT_HOPS));
}

void cp_standby_clear(CpStandby* standby) {
  cp_ring_clear(&standby->entries);
  cp_ring_clear(&standby->samples);
}

static bool take_oldest(CpStandby* self, Entry* entry, float* hop) {
  return cp_ring_read(&self->entries, entry, 1) &&
         cp_ring_read(&self->samples, hop, entry->n_frames) == entry->n_frames;
}

/// Moves an estimate on by an entry.
static void pass(CpEstimate* estimate, const Entry* entry) {
  const CpCommand* const command = &entry->command;
  if (entry->n_frames > 0) {
    *estimate = entry->estimate;
  } else if (command->kind == CP_COMMAND_LOST) {
    estimate->frame += command->n_lost;
  } else if (command->kind == CP_COMMAND_LOCATE) {
    *estimate =
        (CpEstimate){estimate->frame, CP_WAITING, command->piece, .quarter = command->quarter};
  }
}

static void add(CpStandby* self, const Entry* entry, const float* samples) {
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

void cp_standby_add_command(CpStandby* standby, const CpCommand* command) {
  add(standby, &(Entry){.command = *command}, &(float){0});
}

void cp_standby_add_hop(CpStandby* standby, const float* samples, size_t n_frames,
                        const CpEstimate* estimate) {
  add(standby, &(Entry){.n_frames = n_frames, .estimate = *estimate}, samples);
}

CpStatus cp_standby_take_over(CpStandby* standby, CpError* error) {
  CpFollower* const follower = standby->follower;
  CpEstimate own = standby->before;
  if (own.frame > 0) {
    // At some rates hops differ in length by a frame, so its own may add up to one more than the
    // primary's. Frames can only be skipped, so it starts one short and evens up at the end.
    cp_follower_skip(follower, --own.frame);
    cp_follower_take_up(follower, &own);
  }
  float hop[CP_MAX_HOP_FRAMES] = {0};
  CpStatus status = CP_OK;
  for (Entry entry; status == CP_OK && take_oldest(standby, &entry, hop);) {
    if (entry.n_frames > 0) {
      status = cp_follower_hear(follower, hop, &entry.estimate, error);
    } else {
      cp_command_apply(&entry.command, follower);
    }
    pass(&own, &entry);
  }
  const CpEstimate* const latest = &standby->latest;
  if (own.piece != latest->piece || fabs(own.quarter - latest->quarter) > SAME_PLACE_QUARTERS) {
    cp_follower_take_up(follower, latest);
  }
  cp_follower_skip(follower, latest->frame - own.frame);
  return status;
}
