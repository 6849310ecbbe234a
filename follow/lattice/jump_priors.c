#include "follow/lattice/jump_priors.h"

#include "gpu/lattice/constants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  TWIN_EVENTS = 6, // Passages that agree for this long are twins
};

static const double ON_BEAT = 0.02; // Beats

static uint64_t hash_opening(const CpEvents* events, int first, int last) {
  uint64_t hash = 0;
  for (int i = first; i < first + TWIN_EVENTS && i <= last; ++i) {
    uint64_t pitches;
    memcpy(&pitches, events->list[i].struck, sizeof pitches);
    hash = (hash ^ pitches) * UINT64_C(0x9E3779B97F4A7C15); // 2^64 over the golden ratio
    hash ^= hash >> 32;
  }
  return hash | 1;
}

typedef struct {
  uint64_t hash; // 0 marks a free slot
  int count;
} Opening;

// Counts one more in an open-addressed table.
static int count_opening(Opening* seen, size_t size, uint64_t hash) {
  size_t slot = hash % size;
  while (seen[slot].hash && seen[slot].hash != hash) {
    slot = (slot + 1) % size;
  }
  seen[slot].hash = hash;
  return ++seen[slot].count;
}

static float metrical_weight(const CpScore* score, double quarter) {
  const double beat = cp_score_place(score, quarter).beat;
  if (fabs(beat - round(beat)) > ON_BEAT) {
    return 1;
  }
  return round(beat) == 1 ? CP_PRIOR_BAR : CP_PRIOR_BEAT;
}

// Few players start where there is next to nothing left to play.
static float ending_weight(const CpScore* score, double quarter) {
  const double left_s =
      cp_score_seconds(score, score->end_quarter) - cp_score_seconds(score, quarter);
  return powf(CP_PRIOR_ENDING, fmaxf(1 - (float)left_s / CP_PRIOR_ENDING_S, 0));
}

bool cp_set_jump_priors(CpEvents* events, const CpPieceEvents* piece) {
  const size_t size = 2 * (size_t)(piece->last - piece->first + 1);
  Opening* const seen = calloc(size, sizeof *seen);
  if (!seen) {
    return false;
  }
  double total = 0;
  for (int i = piece->first; i <= piece->last; ++i) {
    const float weight =
        i == piece->first ? CP_PRIOR_OPENING : metrical_weight(piece->score, events->quarters[i]);
    const float rank = (float)count_opening(seen, size, hash_opening(events, i, piece->last));
    events->list[i].jump_weight = fminf(weight, CP_PRIOR_BAR) / sqrtf(CP_PRIOR_BEAT);
    total += events->list[i].jump_prior =
        weight * ending_weight(piece->score, events->quarters[i]) *
        fmaxf(powf(rank, -CP_PRIOR_TWIN_POWER), CP_PRIOR_TWIN_FLOOR);
  }
  for (int i = piece->first; i <= piece->last; ++i) {
    events->list[i].jump_prior /= (float)(total * (double)events->n_pieces);
  }
  free(seen);
  return true;
}
