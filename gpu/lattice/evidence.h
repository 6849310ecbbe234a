// The evidence: from what the pitch network says of each semitone to how strongly that speaks for
// each pitch of a finer grid, on which a path with any offset can look its notes up.
#ifndef COLLAPARTE_GPU_LATTICE_EVIDENCE_H
#define COLLAPARTE_GPU_LATTICE_EVIDENCE_H

#include "gpu/lattice/constants.h"
#include "gpu/lattice/layout.h"
#include "gpu/pitch_net/formulas.h"

enum {
  CP_GRID_TAPS = 4,                  ///< Semitones that a point of the grid hears: two on each side
  CP_PITCH_PAD = CP_GRID_MARGIN + 1, ///< Silent semitones below the network's, for the first tap
  CP_PADDED_PITCHES = CP_GRID_SEMITONES + CP_GRID_TAPS - 1,
};

CP_FORMULA float cp_attack_weight(int age_class, bool is_exact) {
  const float weights[CP_NET_HELD] = {is_exact ? cp_fitted.weight_exact : cp_fitted.weight_age_0,
                                      cp_fitted.weight_age_1,
                                      cp_fitted.weight_age_2,
                                      cp_fitted.weight_age_2,
                                      cp_fitted.weight_age_4,
                                      cp_fitted.weight_age_6,
                                      cp_fitted.weight_age_10};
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
    chances[i] = own[i] + cp_fitted.attack_smear * (beside / 2 - own[i]);
  }
  chances[CP_SOUNDING] = sounding;
}

/// The chance of an attack, in one hop of a class, that says nothing either way.
CP_FORMULA float cp_attack_prior(int age_class) {
  return age_class < 2 ? cp_fitted.young_attack_prior : cp_fitted.attack_prior;
}

/// From 0 while all that is struck is in the score, toward 1.
CP_FORMULA float cp_clutter(const CpPlayerModel* player) {
  const float odds = player->unexplained / (player->explained + cp_fitted.clutter_floor);
  return odds * odds / (1 + odds * odds);
}

/// A column's evidence is weight * ln(floor + gain * chance).
typedef struct {
  float weight, floor, gain;
} CpColumnScale;

/// `total` is the sum of the column's chances over all pitches.
CP_FORMULA CpColumnScale cp_column_scale(int column, float total, bool is_exact,
                                         const CpPlayerModel* player) {
  if (column == CP_SOUNDING) {
    const CpColumnScale sounding = {cp_fitted.weight_sounding / CP_LN_2, 1, 1};
    return sounding;
  }
  // Among other people's notes an attack says less, or a path could race along by those that fit.
  const float gain = 1 / cp_attack_prior(column);
  const CpColumnScale attack = {cp_attack_weight(column, is_exact) / (1 + cp_clutter(player)),
                                gain * (cp_fitted.wrong_note * total + cp_fitted.attack_floor),
                                gain};
  return attack;
}

CP_FORMULA float cp_pitch_evidence(CpColumnScale scale, float chance) {
  return scale.weight * cp_log(scale.floor + scale.gain * chance);
}

/// Summed over a column, this is the square of the most that any event could get from it.
CP_FORMULA float cp_evidence_energy(float evidence) {
  return cp_max(evidence, 0) * evidence;
}

/// Semitones from a step of the grid up to the note at one of its taps.
CP_FORMULA float cp_tap_distance(int step, int tap, float detuning) {
  return (float)(tap - 1) + cp_clamp(detuning, -1, 1) - (float)step / CP_SEMITONE_STEPS;
}

/// How far a note at a distance counts as the one that was meant.
CP_FORMULA float cp_likeness(float distance, float spread) {
  return cp_exp(distance * distance * (-0.5F / (spread * spread)));
}

/// The mean distance of what sounds near a point, given sums over its taps. Silence gives 0.
CP_FORMULA float cp_sharpness(float distances, float sounding) {
  const float faint = 0.05F;
  return distances / (sounding + faint);
}

#endif
