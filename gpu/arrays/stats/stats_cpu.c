#include "gpu/arrays/stats/stats_cpu.h"

#include "base/error.h"
#include "gpu/arrays/stats/tally_cpu.h"

#include <stdlib.h>

enum {
  PART_LENGTH = 1 << 16, // Stays in a core's own cache
};

typedef struct {
  CpPartState state;
  CpMoments core;
  CpMoments kept; // In the current round
  double* tails;
  size_t n_tails;
} Part;

// Batches that are cut into parts.
typedef struct {
  const CpStatsJob* job;
  size_t part_length;
  size_t parts_per_batch;
  size_t n_parts;
  size_t tail_room; // For each part
  Part* parts;
  CpClip* clips;
} Partition;

// What the cores share while a window of values is at hand.
typedef struct {
  const CpStatsJob* job;
  const Partition* partition;
  const void* values;
  size_t first; // The batch or part with which the values start
  CpStats* results;
} Window;

// A core takes a whole batch through its rounds.
static void clip_batches(void* context, CpPiece batches) {
  const Window* const window = context;
  const CpStatsJob* const job = window->job;
  for (size_t i = batches.first; i < batches.end; ++i) {
    const CpValueRange span = {job, cp_value_at(job, window->values, i * job->length), job->length,
                               0, job->width};
    CpClip clip = cp_clip_start(job->limits, job->rule.rounds);
    while (!cp_clip_is_over(clip)) {
      clip = cp_clip_advance(clip, cp_span_measure(span, clip.limits), job->rule.sigma);
    }
    window->results[window->first + i] = cp_moments_to_stats(clip.kept);
  }
}

static CpStatus measure_small(const CpStatsJob* job, const CpStatsSource* source, CpStats* results,
                              CpError* error) {
  const size_t at_once = source->window / job->length;
  for (size_t first = 0; first < job->n_batches; first += at_once) {
    const size_t count = MIN(at_once, job->n_batches - first);
    const void* values = NULL;
    const CpStatus status =
        cp_source_fetch(source, job, first * job->length, count * job->length, &values, error);
    if (status) {
      return status;
    }
    cp_share_values(count, count * job->length, clip_batches,
                    &(Window){job, .values = values, .first = first, .results = results});
  }
  return CP_OK;
}

// Counted through all batches. That of the part after the last is their end.
static size_t start_of(const Partition* partition, size_t part) {
  return part / partition->parts_per_batch * partition->job->length +
         part % partition->parts_per_batch * partition->part_length;
}

static CpClip clip_of(const Partition* partition, size_t part) {
  return partition->clips[part / partition->parts_per_batch];
}

static bool must_read(const Partition* partition, size_t index) {
  const Part* const part = &partition->parts[index];
  const CpClip clip = clip_of(partition, index);
  return !cp_clip_is_over(clip) &&
         !(part->state == CP_PART_SPLIT && cp_moments_within(part->core, clip.limits));
}

// Without the memory for its tails, a part is only slower.
static void split(Part* part, CpValueRange span, CpClip clip, size_t room) {
  double tails[PART_LENGTH / CP_TAIL_SHARE];
  part->n_tails = cp_span_split(span, cp_span_guess_core(span, clip), &part->core, tails, room);
  free(part->tails);
  part->tails = part->n_tails <= room ? calloc(part->n_tails + 1, sizeof *tails) : NULL;
  part->state = part->tails ? CP_PART_SPLIT : CP_PART_CROWDED;
  if (part->tails) {
    memcpy(part->tails, tails, part->n_tails * sizeof *tails);
  }
}

// Splits a part, if that will pay, and otherwise measures it.
static void read_part(const Partition* partition, size_t index, const void* values) {
  const size_t start = start_of(partition, index);
  const CpValueRange span = {partition->job, values, start_of(partition, index + 1) - start, start,
                             partition->job->width};
  const CpClip clip = clip_of(partition, index);
  Part* const part = &partition->parts[index];
  if (part->state != CP_PART_CROWDED && clip.rounds_left > 0) {
    split(part, span, clip, partition->tail_room);
  }
  if (must_read(partition, index)) {
    part->kept = cp_span_measure(span, clip.limits);
  }
}

static void read_some_parts(void* context, CpPiece parts) {
  const Window* const window = context;
  for (size_t i = window->first + parts.first; i < window->first + parts.end; ++i) {
    const size_t offset =
        start_of(window->partition, i) - start_of(window->partition, window->first);
    read_part(window->partition, i, cp_value_at(window->job, window->values, offset));
  }
}

// Fetches each run of parts whose tails will not do for this round.
static CpStatus read_parts(const Partition* partition, const CpStatsSource* source,
                           CpError* error) {
  const size_t at_once = source->window / partition->part_length;
  for (size_t first = 0, end = 0; first < partition->n_parts; first = end) {
    while (end < partition->n_parts && end - first < at_once && must_read(partition, end)) {
      ++end;
    }
    if (end == first) {
      ++end;
      continue;
    }
    const size_t start = start_of(partition, first);
    const size_t length = start_of(partition, end) - start;
    const void* values = NULL;
    const CpStatus status = cp_source_fetch(source, partition->job, start, length, &values, error);
    if (status) {
      return status;
    }
    cp_share_values(end - first, length, read_some_parts,
                    &(Window){partition->job, partition, values, .first = first});
  }
  return CP_OK;
}

static void clip_tails(void* context, CpPiece parts) {
  const Partition* const partition = context;
  for (size_t i = parts.first; i < parts.end; ++i) {
    Part* const part = &partition->parts[i];
    const CpClip clip = clip_of(partition, i);
    if (!cp_clip_is_over(clip) && !must_read(partition, i)) {
      part->kept = cp_moments_merge(part->core, cp_tally(part->tails, part->n_tails, clip.limits));
    }
  }
}

// Returns whether any batch needs another round.
static bool end_round(const Partition* partition) {
  cp_share_values(partition->n_parts, partition->n_parts * PART_LENGTH / CP_TAIL_SHARE, clip_tails,
                  (void*)partition);
  bool goes_on = false;
  for (size_t batch = 0; batch < partition->job->n_batches; ++batch) {
    CpClip* const clip = &partition->clips[batch];
    if (!cp_clip_is_over(*clip)) {
      CpMoments kept = cp_moments_none();
      for (size_t i = 0; i < partition->parts_per_batch; ++i) {
        kept =
            cp_moments_merge(kept, partition->parts[batch * partition->parts_per_batch + i].kept);
      }
      *clip = cp_clip_advance(*clip, kept, partition->job->rule.sigma);
      goes_on |= !cp_clip_is_over(*clip);
    }
  }
  return goes_on;
}

static CpStatus run_rounds(const Partition* partition, const CpStatsSource* source,
                           CpStats* results, CpError* error) {
  const CpStatsJob* const job = partition->job;
  for (size_t batch = 0; batch < job->n_batches; ++batch) {
    partition->clips[batch] = cp_clip_start(job->limits, job->rule.rounds);
  }
  CpStatus status = CP_OK;
  do {
    status = read_parts(partition, source, error);
  } while (!status && end_round(partition));
  for (size_t batch = 0; batch < job->n_batches; ++batch) {
    results[batch] = cp_moments_to_stats(partition->clips[batch].kept);
  }
  for (size_t i = 0; i < partition->n_parts; ++i) {
    free(partition->parts[i].tails);
  }
  return status;
}

CpStatus cp_stats_cpu(const CpStatsJob* job, const CpStatsSource* source, CpStats* results,
                      CpError* error) {
  const size_t longest = MIN(PART_LENGTH, source->window);
  if (job->length <= longest) {
    return measure_small(job, source, results, error);
  }
  const size_t part_length = howmany(job->length, howmany(job->length, longest));
  const size_t parts_per_batch = howmany(job->length, part_length);
  const size_t n_parts = parts_per_batch * job->n_batches;
  const Partition partition = {
      .job = job,
      .part_length = part_length,
      .parts_per_batch = parts_per_batch,
      .n_parts = n_parts,
      .tail_room = MIN(part_length / CP_TAIL_SHARE, CP_TAIL_BYTES / sizeof(double) / n_parts),
      .parts = calloc(n_parts, sizeof(Part)),
      .clips = calloc(job->n_batches, sizeof(CpClip)),
  };
  const CpStatus status = partition.parts && partition.clips
                              ? run_rounds(&partition, source, results, error)
                              : CP_OUT_OF_MEMORY(error);
  free(partition.parts);
  free(partition.clips);
  return status;
}
