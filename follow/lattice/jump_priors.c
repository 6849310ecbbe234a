#include "follow/lattice/jump_priors.h"

#include "gpu/lattice/constants.h"

#include <limits.h>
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
  int count, latest;
} Opening;

// Finds or makes its place in an open-addressed table.
static Opening* find_opening(Opening* seen, size_t size, uint64_t hash) {
  size_t slot = hash % size;
  while (seen[slot].hash && seen[slot].hash != hash) {
    slot = (slot + 1) % size;
  }
  seen[slot].hash = hash;
  return &seen[slot];
}

static float metrical_weight(const CpScore* score, double quarter) {
  const double beat = cp_score_place(score, quarter).beat;
  if (fabs(beat - round(beat)) > ON_BEAT) {
    return 1;
  }
  return round(beat) == 1 ? cp_fitted.prior_bar : cp_fitted.prior_beat;
}

// Few players start where there is next to nothing left to play.
static float ending_weight(const CpScore* score, double quarter) {
  const double left_s =
      cp_score_seconds(score, score->end_quarter) - cp_score_seconds(score, quarter);
  return powf(cp_fitted.prior_ending, fmaxf(1 - (float)left_s / CP_PRIOR_ENDING_S, 0));
}

bool cp_set_jump_priors(CpEvents* events, const CpChain* chain) {
  const size_t size = 2 * (size_t)(chain->last - chain->first + 1);
  Opening* const seen = calloc(size, sizeof *seen);
  if (!seen) {
    return false;
  }
  double total = 0;
  for (int i = chain->first; i <= chain->last; ++i) {
    CpLatticeEvent* const event = &events->list[i];
    Opening* const opening = find_opening(seen, size, hash_opening(events, i, chain->last));
    if (opening->count++) {
      events->list[opening->latest].next_twin = event->chord;
    }
    opening->latest = i;
    const float weight = metrical_weight(chain->score, events->quarters[i]);
    event->next_twin = INT_MAX;
    event->twin_share =
        fmaxf(powf((float)opening->count, -cp_fitted.prior_twin_power), CP_PRIOR_TWIN_FLOOR);
    event->jump_weight = weight / sqrtf(cp_fitted.prior_beat);
    event->jump_prior = weight * ending_weight(chain->score, events->quarters[i]);
    total += event->jump_prior * event->twin_share;
  }
  events->list[chain->first].jump_prior += cp_fitted.prior_opening * (float)total;
  for (int i = chain->first; i <= chain->last; ++i) {
    events->list[i].jump_prior /= (float)(total * (double)events->n_pieces);
  }
  free(seen);
  return true;
}
