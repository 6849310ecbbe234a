// Takes our own accompaniment out of what the ear heard, so that it speaks neither for nor against
// any place in the soloist's part.
#ifndef COLLAPARTE_GPU_TRACKER_DISCOUNT_H
#define COLLAPARTE_GPU_TRACKER_DISCOUNT_H

#include "gpu/ear/formulas.h"
#include "gpu/lattice/constants.h"
#include "gpu/tracker/sent.h"

// When the ear may date the attack of a note that was sent, in hops after the sending.
static const float CP_ECHO_FROM_HOPS = -1;
static const float CP_ECHO_TO_HOPS = 18;

// How high a chance of an attack a sent note explains. More is deafer to the soloist there.
static const float CP_ECHO_OCTAVE_UP = 0.05F;
static const float CP_ECHO_OCTAVE_DOWN = 0.02F;
static const float CP_ECHO_PARTIAL = 0.02F;
static const float CP_ECHO_NEAR = 0.005F;
static const float CP_ECHO_ANY = 0.002F; // At every pitch
static const float CP_ECHO_HELD = 0.01F; // At its own, while it sounds
// The same for the chance of sounding.
static const float CP_HUM_OCTAVE_UP = 0.5F;
static const float CP_HUM_PARTIAL = 0.2F;
// What is left of an explained attack, against the chance that says nothing. More follows a soloist
// further through unisons, and runs on further without them.
static const float CP_ECHO_LEFT = 0.7F;

enum {
  CP_KIN = 9
};

/// A pitch that the ear may report for a sent note.
typedef struct {
  int semitones; ///< Above the note
  float attack, sounding;
} CpKin;

CP_FORMULA CpKin cp_kin(int index) {
  const CpKin kin[CP_KIN] = {{0, 1, 1},
                             {12, CP_ECHO_OCTAVE_UP, CP_HUM_OCTAVE_UP},
                             {-12, CP_ECHO_OCTAVE_DOWN, CP_HUM_PARTIAL},
                             {19, CP_ECHO_PARTIAL, CP_HUM_PARTIAL},
                             {24, CP_ECHO_PARTIAL, CP_HUM_PARTIAL},
                             {28, CP_ECHO_NEAR, 0},
                             {-19, CP_ECHO_NEAR, 0},
                             {1, CP_ECHO_NEAR, 0},
                             {-1, CP_ECHO_NEAR, 0}};
  return kin[index];
}

/// The bits of a history whose notes may now have attacks of an age.
CP_FORMULA uint64_t cp_echo_window(int age_class) {
  const int first = (int)cp_max(cp_ear_class_start(age_class) + CP_ECHO_FROM_HOPS, 0);
  const int end = (int)(cp_ear_class_start(age_class + 1) + CP_ECHO_TO_HOPS);
  return (UINT64_C(1) << end) - (UINT64_C(1) << first);
}

/// How much of a pitch's chances the sent notes explain: of an attack at each age, then of
/// sounding.
CP_FORMULA void cp_echo(const CpSent* sent, int pitch, float ours[CP_EAR_OFF]) {
  CP_UNROLLED
  for (int i = 0; i < CP_EAR_HELD; ++i) {
    ours[i] = (sent->any_struck & cp_echo_window(i) ? CP_ECHO_ANY : 0) +
              CP_ECHO_HELD * sent->sounding[pitch];
  }
  ours[CP_EAR_HELD] = 0;
  CP_UNROLLED
  for (int index = 0; index < CP_KIN; ++index) {
    const CpKin kin = cp_kin(index);
    const int note = pitch - kin.semitones;
    if (note < 0 || note >= CP_EAR_PITCHES) {
      continue;
    }
    ours[CP_EAR_HELD] = cp_max(ours[CP_EAR_HELD], kin.sounding * sent->sounding[note]);
    CP_UNROLLED
    for (int i = 0; i < CP_EAR_HELD; ++i) {
      ours[i] += sent->struck[note] & cp_echo_window(i) ? kin.attack : 0;
    }
  }
}

/// An attack that we explain is capped near the chance that says nothing. One that was not heard
/// stays unheard, since then the soloist did not play it either.
CP_FORMULA void cp_discount(CpHeard* heard, const CpSent* sent, int pitch) {
  const float least = 1e-12F;
  float ours[CP_EAR_OFF];
  cp_echo(sent, pitch, ours);
  float odds[CP_EAR_OFF];
  float total = 1;
  for (int i = 0; i < CP_EAR_OFF; ++i) {
    total += odds[i] = cp_exp(heard->outputs[i][pitch] - heard->outputs[CP_EAR_OFF][pitch]);
  }
  float attacks = 0;
  CP_UNROLLED
  for (int i = 0; i < CP_EAR_HELD; ++i) {
    const float hops = cp_ear_class_start(i + 1) - cp_ear_class_start(i);
    const float cap = CP_ECHO_LEFT * hops * (i < 2 ? CP_YOUNG_ATTACK_PRIOR : CP_ATTACK_PRIOR);
    const float chance = odds[i] / total;
    const float kept = chance * cap / (cap + cp_min(chance, ours[i]));
    heard->outputs[i][pitch] = cp_log(kept + least);
    attacks += kept;
  }
  const float unexplained = 1 - ours[CP_EAR_HELD];
  const float sounding = cp_max(unexplained - 1 / total, 0) / cp_max(unexplained, 0.1F);
  const float held = cp_max(sounding - attacks, least);
  heard->outputs[CP_EAR_HELD][pitch] = cp_log(held);
  heard->outputs[CP_EAR_OFF][pitch] = cp_log(cp_max(1 - attacks - held, 1e-6F));
}

#endif
