#include "collaparte/follower.h"

#include "base/error.h"
#include "follow/events.h"
#include "follow/intake.h"
#include "follow/reading.h"
#include "gpu/lattice/step.h"
#include "gpu/tracker/tracker.h"

#include <math.h>
#include <stdlib.h>

// Variances of the opening stretch. Tempo marks are often off by a factor of two.
static const float HINTED_VARIANCE = 0.06F;
static const float WRITTEN_VARIANCE = 0.25F;
static const float UNWRITTEN_VARIANCE = 0.4F;

static const float MAX_STRETCH = 2; // A hint counts for no more than 7 times the written tempo

enum {
  MAX_TRANSPOSE = 48,
  MAX_BLIND_HOPS = 10 * CP_HOPS_PER_S, // After a longer gap, the tempo says little of the place
};

struct CpFollower {
  CpEvents events;
  CpIntake intake;
  CpTracker* tracker;
  CpBelief belief;
  CpEstimate estimate;
  uint64_t skipped_frames; // Not yet made up for, in hundredths
};

static CpStatus check_options(const CpFollowerOptions* options, CpError* error) {
  if (options->tuning_hz != 0 && !(options->tuning_hz >= 220 && options->tuning_hz <= 880)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a tuning of %g Hz is outside 220 to 880 Hz",
                   options->tuning_hz);
  }
  if (options->transpose < -MAX_TRANSPOSE || options->transpose > MAX_TRANSPOSE) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a transposition of %d is more than %d semitones",
                   options->transpose, MAX_TRANSPOSE);
  }
  if (!isfinite(options->bpm) || options->bpm < 0 || !isfinite(options->from_quarter)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "cannot start from quarter %g at a tempo of %g",
                   options->from_quarter, options->bpm);
  }
  return CP_OK;
}

static CpStatus start(CpFollower* follower, const CpScore* score, const CpFollowerOptions* options,
                      CpError* error) {
  // Whole semitones of tuning move the score, and the rest moves the ear.
  const double tuning = options->tuning_hz > 0 ? 12 * log2(options->tuning_hz / 440) : 0;
  const int transpose = options->transpose + (int)round(tuning);
  CpEvents* const events = &follower->events;
  CpStatus status = cp_intake_init(&follower->intake, options->sample_rate, error);
  if (status == CP_OK) {
    status = cp_events_init(events, score, transpose, error);
  }
  if (status == CP_OK) {
    status = cp_tracker_new(events->list, events->count, (float)(tuning - round(tuning)),
                            options->device, &follower->tracker, error);
  }
  if (status == CP_OK) {
    follower->belief.usual.variance = score->has_tempo ? WRITTEN_VARIANCE : UNWRITTEN_VARIANCE;
    cp_follower_locate(follower, options->from_quarter, options->bpm);
  }
  return status;
}

CpStatus cp_follower_new(const CpScore* score, const CpFollowerOptions* options,
                         CpFollower** follower, CpError* error) {
  *follower = NULL;
  CpStatus status = check_options(options, error);
  if (status != CP_OK) {
    return status;
  }
  CpFollower* const made = calloc(1, sizeof *made);
  if (!made) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the follower");
  }
  status = start(made, score, options, error);
  if (status == CP_OK) {
    *follower = made;
  } else {
    cp_follower_free(made);
  }
  return status;
}

void cp_follower_free(CpFollower* follower) {
  if (follower) {
    if (follower->tracker) {
      follower->tracker->free(follower->tracker);
    }
    cp_events_clear(&follower->events);
    cp_intake_clear(&follower->intake);
    free(follower);
  }
}

CpDevice cp_follower_device(const CpFollower* follower) {
  return follower->tracker->device;
}

size_t cp_follower_hop_frames(const CpFollower* follower) {
  return cp_intake_hop_frames(&follower->intake);
}

// Lets the lattice run on at its tempi through the audio that was lost.
static CpStatus catch_up(CpFollower* follower, CpError* error) {
  const uint64_t hops = follower->skipped_frames / follower->intake.sample_rate;
  follower->skipped_frames %= follower->intake.sample_rate;
  CpStatus status = CP_OK;
  for (uint64_t i = 0; follower->belief.started && i < hops && i < MAX_BLIND_HOPS && !status; ++i) {
    status = follower->tracker->step(follower->tracker, NULL, &follower->belief, error);
  }
  return status;
}

CpStatus cp_follower_hear(CpFollower* follower, const float* samples, CpEstimate* estimate,
                          CpError* error) {
  float hop[CP_EAR_HOP];
  follower->estimate.frame += cp_follower_hop_frames(follower);
  follower->estimate.level_db = cp_intake_hop(&follower->intake, samples, hop);
  CpStatus status = catch_up(follower, error);
  if (status == CP_OK) {
    status = follower->tracker->step(follower->tracker, hop, &follower->belief, error);
  }
  cp_read_belief(&follower->events, &follower->belief, follower->intake.delay_s,
                 &follower->estimate);
  *estimate = follower->estimate;
  return status;
}

void cp_follower_locate(CpFollower* follower, double quarter, double bpm) {
  const int event = cp_events_find(&follower->events, quarter);
  CpStretch usual = follower->belief.usual;
  if (bpm > 0) {
    const double written = cp_score_bpm(follower->events.score, follower->events.quarters[event]);
    usual = (CpStretch){cp_clamp((float)log(written / bpm), -MAX_STRETCH, MAX_STRETCH),
                        HINTED_VARIANCE};
  }
  follower->belief = cp_belief_waiting(event, usual, follower->belief.tuning);
  follower->tracker->restart(follower->tracker, &follower->belief);
}

void cp_follower_skip(CpFollower* follower, uint64_t frames) {
  follower->estimate.frame += frames;
  follower->skipped_frames += frames * CP_HOPS_PER_S;
}
