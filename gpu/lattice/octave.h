// Learns whether the player sounds an octave from the score, as a man who sings a treble part does.
// They are taken to be at pitch until what they play has not fitted for some notes.
#ifndef COLLAPARTE_GPU_LATTICE_OCTAVE_H
#define COLLAPARTE_GPU_LATTICE_OCTAVE_H

#include "gpu/formula.h"
#include "gpu/lattice/constants.h"
#include "gpu/lattice/layout.h"

CP_FORMULA float cp_octave_at_pitch(CpOctave octave) {
  return 1 - octave.below - octave.above;
}

CP_FORMULA bool cp_octave_is_open(CpOctave octave) {
  return cp_octave_at_pitch(octave) < 1;
}

/// Whether an event could fit only by what other octaves lend it.
CP_FORMULA bool cp_octave_lends_all(CpOctave octave, const CpLatticeEvent* event,
                                    const CpEvidence* evidence) {
  bool lends_all = cp_octave_is_open(octave);
  for (int i = 0; lends_all && i < CP_EVENT_NOTES && event->struck[i] != CP_NO_NOTE; ++i) {
    lends_all = evidence->sounding[CP_PITCH_PAD + event->struck[i]] < CP_OCTAVE_FAINT;
  }
  return lends_all;
}

/// The semitones from a written note to where it is most likely heard.
CP_FORMULA int cp_octave_shift(CpOctave octave) {
  if (cp_octave_at_pitch(octave) >= cp_max(octave.below, octave.above)) {
    return 0;
  }
  return octave.below > octave.above ? -CP_OCTAVE : CP_OCTAVE;
}

/// The chance of a written pitch, from those that were heard at it and an octave to each side.
CP_FORMULA float cp_octave_mix(CpOctave octave, float below, float own, float above) {
  const float at_pitch = cp_octave_at_pitch(octave);
  return (octave.below * below + at_pitch * own + octave.above * above) /
         cp_max(at_pitch, cp_max(octave.below, octave.above));
}

/// Moves each share toward its part in explaining the notes of an event.
CP_FORMULA void cp_octave_learn(CpOctave* octave, const CpLatticeEvent* event,
                                const CpEvidence* evidence, float weight) {
  octave->below = octave->below < CP_OCTAVE_LEAST_SHARE ? 0 : octave->below;
  octave->above = octave->above < CP_OCTAVE_LEAST_SHARE ? 0 : octave->above;
  const bool is_open = cp_octave_is_open(*octave);
  for (int i = 0; is_open && i < CP_EVENT_NOTES && event->struck[i] != CP_NO_NOTE; ++i) {
    const float* const sounding = &evidence->sounding[CP_PITCH_PAD + event->struck[i]];
    const float mean = octave->below * sounding[-CP_OCTAVE] + octave->above * sounding[CP_OCTAVE] +
                       cp_octave_at_pitch(*octave) * sounding[0];
    const float rate = CP_OCTAVE_RATE * weight / (mean + CP_OCTAVE_FAINT);
    octave->below += rate * octave->below * (sounding[-CP_OCTAVE] - mean);
    octave->above += rate * octave->above * (sounding[CP_OCTAVE] - mean);
  }
}

/// Takes a hop in which notes are played. `is_astray` says that they do not fit.
CP_FORMULA void cp_octave_doubt(CpOctave* octave, float confidence, bool is_astray) {
  octave->misfit_hops = cp_clamp(octave->misfit_hops + (is_astray ? 1 : -confidence),
                                 -CP_OCTAVE_TRUST_HOPS, CP_OCTAVE_PATIENCE_HOPS);
  if (is_astray && octave->misfit_hops == CP_OCTAVE_PATIENCE_HOPS) {
    octave->below += CP_OCTAVE_FORGETTING * (CP_OCTAVE_OPEN_SHARE - octave->below);
    octave->above += CP_OCTAVE_FORGETTING * (CP_OCTAVE_OPEN_SHARE - octave->above);
  }
}

#endif
