// The match: from the pitch evidence to the evidence for each event.
#ifndef COLLAPARTE_GPU_LATTICE_MATCH_H
#define COLLAPARTE_GPU_LATTICE_MATCH_H

#include "gpu/lattice/constants.h"
#include "gpu/lattice/layout.h"
#include "gpu/pitch_net/formulas.h"

CP_FORMULA float cp_attack_weight(int age_class) {
  const float weights[CP_NET_HELD] = {CP_WEIGHT_AGE_0, CP_WEIGHT_AGE_1, CP_WEIGHT_AGE_2,
                                      CP_WEIGHT_AGE_2, CP_WEIGHT_AGE_4, CP_WEIGHT_AGE_6,
                                      CP_WEIGHT_AGE_10};
  return weights[age_class];
}

/// A pitch's chances: of an attack at each age, for one hop of that class; then of sounding.
CP_FORMULA void cp_pitch_chances(const CpPitchEvidence* pitches, int pitch,
                                 float chances[CP_EVIDENCE_COLUMNS]) {
  float own[CP_NET_OFF];
  cp_net_chances(pitches, pitch, own);
  float sounding = own[CP_NET_HELD];
  CP_UNROLLED
  for (int i = 0; i < CP_NET_HELD; ++i) {
    sounding += own[i];
    own[i] *= 1 / cp_net_class_hops(i);
  }
  CP_UNROLLED
  for (int i = 0; i < CP_NET_HELD; ++i) {
    const float beside = own[i ? i - 1 : i] + own[i + 1 < CP_NET_HELD ? i + 1 : i];
    chances[i] = own[i] + CP_ATTACK_SMEAR * (beside / 2 - own[i]);
  }
  chances[CP_SOUNDING] = sounding;
}

/// The chance of an attack, in one hop of a class, that says nothing either way.
CP_FORMULA float cp_attack_prior(int age_class) {
  return age_class < 2 ? CP_YOUNG_ATTACK_PRIOR : CP_ATTACK_PRIOR;
}

/// `total` is the sum of the column's chances over all pitches.
CP_FORMULA float cp_pitch_evidence(int column, float chance, float total) {
  if (column == CP_SOUNDING) {
    return CP_WEIGHT_SOUNDING * cp_log(1 + CP_SOUNDING_KNEE * chance) / logf(1 + CP_SOUNDING_KNEE);
  }
  const float forgiven = chance + CP_WRONG_NOTE * total + CP_ATTACK_FLOOR;
  return cp_attack_weight(column) * cp_log(forgiven / cp_attack_prior(column));
}

/// Summed over a column, this is the square of the most that any event could get from it.
CP_FORMULA float cp_evidence_energy(float evidence) {
  return cp_max(evidence, 0) * evidence;
}

CP_FORMULA float cp_sum_evidence(const CpEvidence* evidence, const uint8_t* notes, int column) {
  float sum = 0;
  CP_UNROLLED
  for (int i = 0; i < CP_EVENT_NOTES; ++i) {
    sum += evidence->of[notes[i]][column];
  }
  return sum;
}

/// Like a cosine, a match divides by about the root of the number of notes, or chords would win.
CP_FORMULA void cp_scale_matches(CpLatticeEvent* event, int n_struck, int n_held) {
  event->struck_scale = powf((float)n_struck, -CP_CHORD_POWER);
  event->sound_scale = 1 / sqrtf((float)n_struck + CP_WEIGHT_HELD * CP_WEIGHT_HELD * (float)n_held);
}

/// The evidence that an event was struck as long ago as a class of the pitch network's says.
CP_FORMULA float cp_match_attack(const CpLatticeEvent* event, const CpEvidence* evidence,
                                 int age_class) {
  const float sum = cp_sum_evidence(evidence, event->struck, age_class);
  return sum * (age_class < CP_NET_HELD ? event->struck_scale : 0);
}

/// The evidence that an event's ornament is being played. Not hearing it says nothing.
CP_FORMULA float cp_match_figure(const CpLatticeEvent* event, const CpEvidence* evidence) {
  float best = 0;
  for (int i = 0; i < CP_FIGURE_NOTES && event->figure[i] != CP_NO_NOTE; ++i) {
    CP_UNROLLED
    for (int age_class = 0; age_class < CP_NET_HELD; ++age_class) {
      best = cp_max(best, evidence->of[event->figure[i]][age_class]);
    }
  }
  return CP_WEIGHT_FIGURE * best;
}

/// The evidence that an event's notes sound.
CP_FORMULA float cp_match_sound(const CpLatticeEvent* event, const CpEvidence* evidence) {
  const float struck = cp_sum_evidence(evidence, event->struck, CP_SOUNDING);
  const float held = cp_sum_evidence(evidence, event->held, CP_SOUNDING);
  return (struck + CP_WEIGHT_HELD * held) * event->sound_scale;
}

#endif
