#include "gpu/align/roll.h"

#include "base/grow.h"
#include "gpu/align/constants.h"
#include "gpu/lattice/match.h"

#include <sys/param.h>

enum {
  CHUNK_HOPS = 256,
  SPREAD_HOPS = 24, // The furthest that a note is sought from its chord
};

static const float SOUNDING_UNIT = 160; // Steps in a pitch that surely sounds; leaning adds half

CP_FORMULA void settle(CpRoll* roll, int hop) {
  float* const sums = roll->open[hop % CP_ROLL_AGES];
  int8_t steps[CP_EAR_PITCHES];
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    steps[pitch] =
        (int8_t)((int)(cp_clamp(sums[pitch] * CP_ROLL_ATTACK_UNIT, -127, 127) + 128.5F) - 128);
    sums[pitch] = 0;
  }
  memcpy(roll->hops[hop].attack, steps, sizeof steps);
}

CP_VECTORISED static void gather(CpRoll* roll, const CpEvidence* evidence) {
  const float weights[CP_EAR_HELD] = {CP_ALIGN_AGE_0, CP_ALIGN_AGE_1, CP_ALIGN_AGE_2,
                                      CP_ALIGN_AGE_2, CP_ALIGN_AGE_4, CP_ALIGN_AGE_6,
                                      CP_ALIGN_AGE_10};
  float columns[CP_EVIDENCE_COLUMNS][CP_EAR_PITCHES];
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      columns[column][pitch] = evidence->of[pitch][column];
    }
  }
  const int now = roll->count;
  for (int age = 0; age < CP_ROLL_AGES && age <= now; ++age) {
    const int age_class = cp_ear_class_of((float)age);
    float* const sums = roll->open[(now - age) % CP_ROLL_AGES];
    for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
      sums[pitch] += weights[age_class] * columns[age_class][pitch];
    }
  }
  uint8_t* const sounding = roll->hops[now].sounding;
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    const float steps = columns[CP_SOUNDING][pitch] * (SOUNDING_UNIT / CP_WEIGHT_SOUNDING);
    sounding[pitch] = (uint8_t)cp_clamp(steps + 0.5F, 0, UINT8_MAX);
  }
  if (now >= CP_ROLL_AGES - 1) {
    settle(roll, now - CP_ROLL_AGES + 1);
  }
}

bool cp_roll_add(CpRoll* roll, const CpEvidence* evidence, const CpBelief* belief) {
  if (!CP_GROW(roll->hops, roll->room, (size_t)roll->count + 1)) {
    return false;
  }
  gather(roll, evidence);
  CpRollHop* const hop = &roll->hops[roll->count++];
  hop->confidence = (uint8_t)(cp_min(belief->confidence, 1) * UINT8_MAX + 0.5F);
  hop->quiet_hops = (uint8_t)cp_min(belief->quiet_hops, UINT8_MAX);
  return true;
}

void cp_roll_close(CpRoll* roll) {
  for (int hop = MAX(roll->count - CP_ROLL_AGES + 1, 0); hop < roll->count; ++hop) {
    settle(roll, hop);
  }
}

// Adds, for each hop, the pitch's best attack nearby, less a cost for the distance.
static void add_note(const CpRoll* roll, int pitch, float cost, int first, int count, float* sums) {
  float near[CHUNK_HOPS + 2 * SPREAD_HOPS] = {0};
  const int from = MAX(first - SPREAD_HOPS, 0);
  const int end = MIN(first + count + SPREAD_HOPS, roll->count);
  float best = INT8_MIN;
  for (int hop = from; hop < end; ++hop) {
    near[hop - from] = best = cp_max(best - cost, cp_roll_attack(roll, hop, pitch));
  }
  for (int hop = end - 1; hop >= first; --hop) {
    best = cp_max(best - cost, near[hop - from]);
    if (hop < first + count) {
      sums[hop - first] += best;
    }
  }
}

void cp_roll_match_attack(const CpRoll* roll, const CpEvent* event, int first, int count,
                          float* matches) {
  const float cost = event->struck[1] == CP_NO_NOTE ? INT8_MAX : CP_ALIGN_SPREAD;
  memset(matches, 0, (size_t)count * sizeof *matches);
  for (int done = 0; done < count; done += CHUNK_HOPS) {
    for (int i = 0; i < CP_EVENT_NOTES && event->struck[i] != CP_NO_NOTE; ++i) {
      add_note(roll, event->struck[i], cost, first + done, MIN(count - done, CHUNK_HOPS),
               matches + done);
    }
  }
  for (int i = 0; i < count; ++i) {
    matches[i] = cp_max(CP_ALIGN_ATTACK * event->struck_scale * matches[i], -CP_ALIGN_MISSING);
  }
}

void cp_roll_match_sound(const CpRoll* roll, const CpEvent* event, int first, int count,
                         float* sums) {
  // The match is linear, so it is asked once for each pitch's weight.
  uint8_t pitches[2 * CP_EVENT_NOTES];
  float weights[2 * CP_EVENT_NOTES];
  int n_pitches = 0;
  CpEvidence alone = {0};
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    if (memchr(event->struck, pitch, CP_EVENT_NOTES) ||
        memchr(event->held, pitch, CP_EVENT_NOTES)) {
      alone.of[pitch][CP_SOUNDING] = CP_WEIGHT_SOUNDING / SOUNDING_UNIT;
      weights[n_pitches] = cp_match_sound(event, &alone);
      pitches[n_pitches++] = (uint8_t)pitch;
      alone.of[pitch][CP_SOUNDING] = 0;
    }
  }
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    const CpRollHop* const hop =
        &roll->hops[MIN(first + i + (int)CP_ALIGN_SOUNDING_LAG, roll->count - 1)];
    float match = 0;
    for (int j = 0; j < n_pitches; ++j) {
      match += weights[j] * hop->sounding[pitches[j]];
    }
    sums[i] = sum;
    sum += match * CP_SOUNDING_FADE_HOPS / (CP_SOUNDING_FADE_HOPS + hop->quiet_hops);
  }
}
