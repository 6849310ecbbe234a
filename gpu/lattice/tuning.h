// Estimates the tuning from the notes that the score expects, which tells 50 cents flat from sharp.
#ifndef COLLAPARTE_GPU_LATTICE_TUNING_H
#define COLLAPARTE_GPU_LATTICE_TUNING_H

#include "gpu/lattice/octave.h"

/// A note about halfway between two pitches may be heard as either, so this asks the clearer one.
CP_FORMULA void cp_tuning_hear_note(CpTuning* tuning, const CpEvidence* evidence, int pitch,
                                    float confidence) {
  int clearest = pitch;
  for (int other = pitch - 1; other <= pitch + 1; other += 2) {
    if (other >= 0 && other < CP_NET_PITCHES &&
        evidence->of[other][CP_SOUNDING] > evidence->of[clearest][CP_SOUNDING]) {
      clearest = other;
    }
  }
  const float detuning =
      (float)(clearest - pitch) +
      evidence->detuning[CP_PITCH_PAD + clearest + cp_octave_shift(tuning->octave)];
  const float sounding = evidence->of[clearest][CP_SOUNDING] / CP_WEIGHT_SOUNDING;
  const float weight = fabsf(detuning) < CP_TUNING_REACH ? confidence * sounding * sounding : 0;
  tuning->block_weight += weight;
  tuning->block_sum += weight * detuning;
}

/// `is_astray` says that notes are being played, but do not fit.
CP_FORMULA void cp_tuning_hear(CpTuning* tuning, const CpLatticeEvent* event,
                               const CpEvidence* evidence, float confidence, bool is_astray) {
  for (int i = 0; i < CP_EVENT_NOTES && event->struck[i] != CP_NO_NOTE; ++i) {
    cp_tuning_hear_note(tuning, evidence, event->struck[i], confidence);
  }
  // The fault may be a tuning that was drawn to the wrong semitone.
  tuning->weight *= is_astray ? 1 - CP_TUNING_FORGETTING : 1;
  if (++tuning->block_hops == CP_BLOCK_HOPS) {
    const float weight = tuning->weight + tuning->block_weight;
    const float change = tuning->block_sum / (weight + CP_TUNING_PRIOR_WEIGHT);
    const float kept = (weight + CP_TUNING_TRUST) / (weight + CP_TUNING_TRUST + 1);
    tuning->semitones =
        cp_clamp(kept * tuning->semitones + change, -CP_TUNING_LIMIT, CP_TUNING_LIMIT);
    // The pitch network understates large errors, so evidence that moved the tuning far is soon
    // forgotten.
    tuning->weight = cp_min(weight / (1 + fabsf(change) / CP_TUNING_UPSET), CP_TUNING_MAX_WEIGHT);
    tuning->block_sum = tuning->block_weight = 0;
    tuning->block_hops = 0;
  }
}

/// Until the tuning is known, a note may be heard as its neighbour.
CP_FORMULA float cp_with_neighbours(const float* chance, float lean) {
  return chance[0] + lean * (chance[-1] + chance[1]);
}

/// The chance of a written pitch, given a pointer to it in a padded row of those that were heard.
CP_FORMULA float cp_tuning_lean(const CpTuning* tuning, const float* chance) {
  const float unknown = CP_TUNING_PRIOR_WEIGHT / (CP_TUNING_PRIOR_WEIGHT + tuning->weight);
  const float lean = CP_TUNING_LEAN * unknown * unknown;
  return cp_octave_mix(tuning->octave, cp_with_neighbours(chance - CP_OCTAVE, lean),
                       cp_with_neighbours(chance, lean),
                       cp_with_neighbours(chance + CP_OCTAVE, lean));
}

#endif
