#include "offline/backing.h"

#include "base/error.h"
#include "base/grow.h"
#include "base/limiter.h"
#include "base/quarters.h"
#include "collaparte/aligner.h"
#include "io/audio/decoder.h"

#include <stdlib.h>

// Of the score's onsets. With fewer, there would be long stretches of the wrong music.
static const double LEAST_FOUND = 0.8;

enum {
  BATCH_HOPS = 100
};

static CpStatus add_block(const CpDecoder* in, CpBacking* backing, size_t* room, CpError* error) {
  if (in->n_decoded > (uint64_t)CP_MAX_BACKING_MINUTES * 60 * (uint64_t)in->rate) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s: a backing lasts at most %d minutes", in->path,
                   CP_MAX_BACKING_MINUTES);
  }
  float* samples = (float*)backing->samples;
  const size_t count = 2 * (backing->n_frames + in->block_frames);
  samples = cp_grow(samples, room, count, sizeof *samples);
  if (*room < count) {
    return CP_OUT_OF_MEMORY(error);
  }
  backing->samples = samples;
  for (size_t i = 0; i < in->block_frames; ++i, ++backing->n_frames) {
    const float* const frame = in->block + i * (size_t)in->n_channels;
    samples[2 * backing->n_frames] = cp_clip(frame[0]);
    samples[2 * backing->n_frames + 1] = cp_clip(frame[in->n_channels > 1]);
  }
  return CP_OK;
}

static CpStatus read_samples(const char* path, CpBacking* backing, CpError* error) {
  CpDecoder in;
  CpStatus status = cp_decoder_open(path, &in, error);
  backing->sample_rate = in.rate;
  if (status == CP_OK && (in.rate < CP_MIN_BACKING_RATE || in.rate > CP_MAX_BACKING_RATE)) {
    status = CP_FAIL(error, CP_ERR_LIMIT, "%s: its sample rate, %d Hz, is not within %d to %d Hz",
                     path, in.rate, CP_MIN_BACKING_RATE, CP_MAX_BACKING_RATE);
  }
  for (size_t room = 0;
       status == CP_OK && (status = cp_decoder_next(&in, error)) == CP_OK && in.block_frames > 0;) {
    status = add_block(&in, backing, &room, error);
  }
  cp_decoder_close(&in);
  return status;
}

static CpStatus select_others(const CpRepertoire* repertoire, CpScore** others, CpError* error) {
  const CpScore* const score = repertoire->scores[0];
  int* const parts = calloc(score->n_parts, sizeof *parts);
  if (!parts) {
    return CP_OUT_OF_MEMORY(error);
  }
  size_t count = 0;
  for (size_t i = 0; i < score->n_parts; ++i) {
    if (!repertoire->followed[0][i] && !score->parts[i].is_drums) {
      parts[count++] = (int)i;
    }
  }
  const CpStatus status = count ? cp_score_select(score, parts, count, others, error)
                                : CP_FAIL(error, (CpStatus)CP_ERR_ARGUMENT,
                                          "--follow leaves no pitched part for the backing");
  free(parts);
  return status;
}

static CpStatus hear(CpFollower* follower, const CpBacking* backing, CpError* error) {
  float* const mono = calloc(cp_follower_frames(follower, BATCH_HOPS + 1), sizeof *mono);
  CpStatus status = mono ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (size_t frame = 0; status == CP_OK && frame < backing->n_frames;) {
    for (size_t i = 0, count = cp_follower_frames(follower, BATCH_HOPS); i < count; ++i, ++frame) {
      const float* const pair = frame < backing->n_frames ? backing->samples + 2 * frame : NULL;
      mono[i] = pair ? (pair[0] + pair[1]) / 2 : 0;
    }
    status = cp_follower_hear_many(follower, mono, BATCH_HOPS, (CpEstimate[BATCH_HOPS]){0}, error);
  }
  free(mono);
  return status;
}

/// Times are kept for the first note of each chord, and are NAN until it is found.
static size_t chord_at(const CpScore* score, double quarter) {
  return cp_score_find_note(score, quarter - CP_SAME_QUARTER);
}

static void time_chords(CpAligner* aligner, const CpScore* score, double* seconds) {
  for (size_t i = 0; i < score->n_notes; ++i) {
    seconds[i] = NAN;
  }
  size_t hop = 0;
  for (CpEstimate estimate; cp_aligner_next(aligner, &estimate, NULL);) {
    const size_t chord = chord_at(score, estimate.onset_quarter);
    ++hop;
    if (estimate.state == CP_FOLLOWING && chord < score->n_notes && isnan(seconds[chord])) {
      seconds[chord] = (double)hop / CP_HOPS_PER_S - estimate.onset_age_s;
    }
  }
}

/// Where the recording leaves out a repeat, another pass through the same bar stands in.
static double time_of_twin(const CpScore* score, const double* seconds, double quarter) {
  const CpBar* const own = cp_score_bar_at(score, quarter);
  for (const CpBar* bar = score->bars; bar < score->bars + score->n_bars; ++bar) {
    if (bar->number == own->number) {
      const double twin = quarter - own->quarter + bar->quarter;
      const size_t chord = chord_at(score, twin);
      if (chord < score->n_notes && score->notes[chord].quarter < twin + CP_SAME_QUARTER &&
          !isnan(seconds[chord])) {
        return seconds[chord];
      }
    }
  }
  return NAN;
}

static CpStatus find_points(CpAligner* aligner, const CpScore* score, const char* path,
                            CpBacking* backing, CpError* error) {
  double* const seconds = calloc(score->n_notes, sizeof *seconds);
  CpBackingPoint* const points = calloc(score->n_notes, sizeof *points);
  backing->points = points;
  if (!seconds || !points) {
    free(seconds);
    return CP_OUT_OF_MEMORY(error);
  }
  time_chords(aligner, score, seconds);
  double n_chords = 0;
  double last_quarter = -INFINITY;
  for (size_t i = 0; i < score->n_notes; ++i) {
    const double quarter = score->notes[i].quarter;
    if (quarter > last_quarter + CP_SAME_QUARTER) {
      last_quarter = quarter;
      n_chords += 1;
      points[backing->n_points] = (CpBackingPoint){
          quarter, isnan(seconds[i]) ? time_of_twin(score, seconds, quarter) : seconds[i]};
      backing->n_points += isnan(points[backing->n_points].seconds) ? 0 : 1;
    }
  }
  free(seconds);
  if ((double)backing->n_points < LEAST_FOUND * n_chords) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "%s: only %.0f%% of the other parts were found in it; a backing is a recording "
                   "of the whole piece, without the followed part",
                   path, 100 * (double)backing->n_points / n_chords);
  }
  return CP_OK;
}

CpStatus cp_backing_load(const char* path, const CpRepertoire* repertoire,
                         const CpFollowerOptions* hints, CpBacking* backing, CpError* error) {
  *backing = (CpBacking){0};
  if (repertoire->count > 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--backing needs a single score");
  }
  CpScore* others = NULL;
  CpFollower* follower = NULL;
  CpAligner* aligner = NULL;
  CpStatus status = select_others(repertoire, &others, error);
  status = status ? status : read_samples(path, backing, error);
  const CpFollowerOptions options = {backing->sample_rate, .device = {.kind = CP_DEVICE_CPU},
                                     .tuning_hz = hints->tuning_hz, .transpose = hints->transpose};
  status = status ? status : cp_follower_new(others, &options, &follower, error);
  status = status ? status : cp_aligner_new(follower, NULL, &aligner, error);
  status = status ? status : hear(follower, backing, error);
  status = status ? status : cp_aligner_finish(aligner, error);
  status = status ? status : find_points(aligner, others, path, backing, error);
  cp_aligner_free(aligner);
  cp_follower_free(follower);
  cp_score_free(others);
  return status;
}

void cp_backing_clear(CpBacking* backing) {
  free((void*)backing->samples);
  free((void*)backing->points);
  *backing = (CpBacking){0};
}
