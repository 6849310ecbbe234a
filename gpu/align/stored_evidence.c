#include "gpu/align/stored_evidence.h"

#include "base/grow.h"
#include "gpu/align/constants.h"
#include "gpu/lattice/match.h"

#include <sys/param.h>

enum {
  CHUNK_HOPS = 256,
  YOUNG_HOPS = 2,
  SPREAD_HOPS = 24, // The furthest that a note is sought from its chord
};

static const float SOUNDING_UNIT =
    160; // Steps in a pitch that surely sounds; neighbours may add half

CP_FORMULA void settle(CpStoredEvidence* stored, int hop) {
  float* const sums = stored->open[hop % CP_STORED_AGES];
  int8_t steps[CP_NET_PITCHES];
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    steps[pitch] =
        (int8_t)((int)(cp_clamp(sums[pitch] * CP_STORED_ATTACK_UNIT, -127, 127) + 128.5F) - 128);
    sums[pitch] = 0;
  }
  memcpy(stored->hops[hop].attack, steps, sizeof steps);
}

CP_VECTORISED static void gather(CpStoredEvidence* stored, const CpEvidence* evidence) {
  float columns[CP_EVIDENCE_COLUMNS][CP_NET_PITCHES];
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      columns[column][pitch] = evidence->of[cp_grid_point(pitch, cp_grid_shift(0))][column];
    }
  }
  const int now = stored->count;
  for (int age = 0; age < CP_STORED_AGES && age <= now; ++age) {
    const int age_class = cp_net_class_of((float)age);
    const float weight = (age < YOUNG_HOPS ? CP_ALIGN_YOUNG_ATTACK : CP_ALIGN_OLD_ATTACK) /
                         cp_attack_weight(age_class, false);
    float* const sums = stored->open[(now - age) % CP_STORED_AGES];
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      sums[pitch] += weight * columns[age_class][pitch];
    }
  }
  uint8_t* const sounding = stored->hops[now].sounding;
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    const float steps = columns[CP_SOUNDING][pitch] * (SOUNDING_UNIT / cp_fitted.weight_sounding);
    sounding[pitch] = (uint8_t)cp_clamp(steps + 0.5F, 0, UINT8_MAX);
  }
  if (now >= CP_STORED_AGES - 1) {
    settle(stored, now - CP_STORED_AGES + 1);
  }
}

bool cp_stored_add(CpStoredEvidence* stored, const CpEvidence* evidence, const CpBelief* belief) {
  if (!CP_GROW(stored->hops, stored->room, (size_t)stored->count + 1)) {
    return false;
  }
  gather(stored, evidence);
  CpStoredHop* const hop = &stored->hops[stored->count++];
  hop->confidence = (uint8_t)(cp_min(belief->confidence, 1) * UINT8_MAX + 0.5F);
  hop->quiet_hops = (uint8_t)cp_min(belief->quiet_hops, UINT8_MAX);
  return true;
}

void cp_stored_close(CpStoredEvidence* stored) {
  for (int hop = MAX(stored->count - CP_STORED_AGES + 1, 0); hop < stored->count; ++hop) {
    settle(stored, hop);
  }
}

// Adds, for each hop, the pitch's best attack nearby, less a cost for the distance.
static void add_note(const CpStoredEvidence* stored, int pitch, float cost, int first, int count,
                     float* sums) {
  float near[CHUNK_HOPS + 2 * SPREAD_HOPS] = {0};
  const int from = MAX(first - SPREAD_HOPS, 0);
  const int end = MIN(first + count + SPREAD_HOPS, stored->count);
  float best = INT8_MIN;
  for (int hop = from; hop < end; ++hop) {
    near[hop - from] = best = cp_max(best - cost, cp_stored_attack(stored, hop, pitch));
  }
  for (int hop = end - 1; hop >= first; --hop) {
    best = cp_max(best - cost, near[hop - from]);
    if (hop < first + count) {
      sums[hop - first] += best;
    }
  }
}

void cp_stored_match_attack(const CpStoredEvidence* stored, const CpLatticeEvent* event, int first,
                            int count, float* matches) {
  const float cost = event->struck[1] == CP_NO_NOTE ? INT8_MAX : CP_ALIGN_SPREAD;
  memset(matches, 0, (size_t)count * sizeof *matches);
  for (int done = 0; done < count; done += CHUNK_HOPS) {
    for (int i = 0; i < CP_EVENT_NOTES && event->struck[i] != CP_NO_NOTE; ++i) {
      add_note(stored, event->struck[i], cost, first + done, MIN(count - done, CHUNK_HOPS),
               matches + done);
    }
  }
  for (int i = 0; i < count; ++i) {
    matches[i] = cp_max(CP_ALIGN_ATTACK * event->struck_scale * matches[i], -CP_ALIGN_MISSING);
  }
}

static float sum_sounding(const CpStoredHop* hop, const uint8_t* notes) {
  int sum = 0;
  for (int i = 0; i < CP_EVENT_NOTES && notes[i] != CP_NO_NOTE; ++i) {
    sum += hop->sounding[notes[i]];
  }
  return (float)sum;
}

void cp_stored_match_sound(const CpStoredEvidence* stored, const CpLatticeEvent* event, int first,
                           int count, float* sums) {
  const float unit = event->sound_scale * CP_ALIGN_SOUNDING / SOUNDING_UNIT;
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    const CpStoredHop* const hop = &stored->hops[MIN(first + i, stored->count - 1)];
    const float match = unit * (sum_sounding(hop, event->struck) +
                                cp_fitted.weight_held * sum_sounding(hop, event->held));
    sums[i] = sum;
    sum += match * cp_fitted.sounding_fade_hops / (cp_fitted.sounding_fade_hops + hop->quiet_hops);
  }
}
