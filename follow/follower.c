#include "collaparte/follower.h"

#include "base/error.h"
#include "follow/lattice/method.h"
#include "follow/remas/method.h"

#include <math.h>
#include <sys/param.h>

enum {
  MAX_TRANSPOSE = 48,
  MIN_TUNING_HZ = 220,
  MAX_TUNING_HZ = 880,
};

static CpStatus check_options(const CpFollowerOptions* options, CpError* error) {
  if (options->sample_rate < CP_MIN_SAMPLE_RATE || options->sample_rate > CP_MAX_SAMPLE_RATE) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a sample rate of %d Hz is outside %d to %d Hz",
                   options->sample_rate, CP_MIN_SAMPLE_RATE, CP_MAX_SAMPLE_RATE);
  }
  if (options->tuning_hz != 0 &&
      !(options->tuning_hz >= MIN_TUNING_HZ && options->tuning_hz <= MAX_TUNING_HZ)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a tuning of %g Hz is outside %d to %d Hz",
                   options->tuning_hz, MIN_TUNING_HZ, MAX_TUNING_HZ);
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

static CpStatus check_method(const CpScore* const* scores, size_t n_scores, CpMethod method,
                             CpError* error) {
  if (method == CP_METHOD_REMAS) {
    return n_scores == 1
               ? CP_OK
               : CP_FAIL(error, CP_ERR_ARGUMENT,
                         "the remas method follows one score, not a repertoire of %zu", n_scores);
  }
  if (method != CP_METHOD_LATTICE) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no method %d", (int)method);
  }
  for (size_t i = 0; i < n_scores; ++i) {
    if (scores[i]->remas) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "a ReMAS parameter file has no notes, so only the remas method can follow it");
    }
  }
  return CP_OK;
}

CpStatus cp_follower_new_repertoire(const CpScore* const* scores, size_t n_scores,
                                    const CpFollowerOptions* options, CpFollower** follower,
                                    CpError* error) {
  *follower = NULL;
  if (n_scores == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no score to follow");
  }
  CpStatus status = check_options(options, error);
  status = status ? status : check_method(scores, n_scores, options->method, error);
  if (status != CP_OK) {
    return status;
  }
  return options->method == CP_METHOD_REMAS
             ? cp_remas_method_new(scores[0], options, follower, error)
             : cp_lattice_method_new(scores, n_scores, options, follower, error);
}

CpStatus cp_follower_new(const CpScore* score, const CpFollowerOptions* options,
                         CpFollower** follower, CpError* error) {
  return cp_follower_new_repertoire(&score, 1, options, follower, error);
}

void cp_follower_free(CpFollower* follower) {
  if (follower) {
    follower->free(follower);
  }
}

CpDevice cp_follower_device(const CpFollower* follower) {
  return follower->device;
}

size_t cp_follower_hop_frames(const CpFollower* follower) {
  return follower->frames(follower, 1);
}

CpStatus cp_follower_hear(CpFollower* follower, const float* samples, CpEstimate* estimate,
                          CpError* error) {
  return follower->hear_batch(follower, samples, 1, estimate, error);
}

size_t cp_follower_frames(const CpFollower* follower, size_t n_hops) {
  return follower->frames(follower, n_hops);
}

CpStatus cp_follower_hear_many(CpFollower* follower, const float* samples, size_t n_hops,
                               CpEstimate* estimates, CpError* error) {
  CpStatus status = CP_OK;
  for (size_t done = 0; done < n_hops && status == CP_OK; done += follower->batch_hops) {
    const size_t count = MIN(n_hops - done, follower->batch_hops);
    const size_t n_frames = follower->frames(follower, count);
    status = follower->hear_batch(follower, samples, count, estimates + done, error);
    samples += n_frames;
  }
  return status;
}

void cp_follower_locate(CpFollower* follower, double quarter, double bpm) {
  follower->locate(follower, SIZE_MAX, quarter, bpm);
}

void cp_follower_locate_piece(CpFollower* follower, size_t piece, double quarter, double bpm) {
  follower->locate(follower, piece, quarter, bpm);
}

void cp_follower_take_up(CpFollower* follower, const CpEstimate* estimate) {
  if (estimate->state == CP_WAITING) {
    follower->locate(follower, estimate->piece, estimate->quarter, 0);
  } else {
    follower->locate(follower, estimate->piece, estimate->onset_quarter, estimate->bpm);
    follower->take_up(follower, estimate);
  }
}

void cp_follower_discount(CpFollower* follower, const CpMidiMessage* message) {
  if (follower->discount) {
    follower->discount(follower, message);
  }
}

void cp_follower_play(CpFollower* follower, const CpMidiMessage* message) {
  if (follower->play) {
    follower->play(follower, message);
  }
}

CpFindings cp_follower_past_findings(const CpFollower* follower, size_t hops_ago) {
  return follower->findings ? follower->findings(follower, hops_ago)
                            : (CpFindings){sizeof(CpFindings), .part = CP_ALL_PARTS};
}

void cp_follower_findings(const CpFollower* follower, CpFindings* findings) {
  cp_findings_copy(findings, cp_follower_past_findings(follower, 0));
}

void cp_follower_adopt(CpFollower* follower, const CpFindings* findings) {
  if (follower->adopt && isfinite(findings->cents)) {
    follower->adopt(follower, findings);
  }
}

void cp_follower_skip(CpFollower* follower, uint64_t frames) {
  follower->skip(follower, frames);
}

void cp_follower_miss(CpFollower* follower, double seconds) {
  if (follower->miss && seconds > 0) {
    follower->miss(follower, seconds);
  }
}

const char* cp_state_name(CpState state) {
  static const char* const names[] = {"waiting", "following", "paused", "searching", "finished"};
  return names[state];
}
