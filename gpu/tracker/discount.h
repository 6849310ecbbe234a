// The discount: takes our own accompaniment out of the pitch evidence, so that it hardly speaks for
// or against any place in the soloist's part. In each hop a back end calls cp_discount() for every
// pitch, lets the echo learn from what that returns, and steps the lattice.
#ifndef COLLAPARTE_GPU_TRACKER_DISCOUNT_H
#define COLLAPARTE_GPU_TRACKER_DISCOUNT_H

#include "gpu/lattice/match.h"
#include "gpu/tracker/echo.h"

// How high a chance of an attack our notes explain. More is deafer to the soloist there.
static const float CP_OURS_OCTAVE_UP = 0.05F;
static const float CP_OURS_PARTIAL = 0.02F;
static const float CP_OURS_NEAR = 0.005F;
static const float CP_OURS_ANYWHERE = 0.006F; // At every pitch, and from drums too
static const float CP_OURS_HELD = 0.006F;     // A held note wavers a little
static const float CP_OURS_HELD_KIN = 0.03F;  // And brings this share of its attack's ghosts
static const float CP_OURS_HAZE = 0.015F;     // Up to this, it is expected, and not just possible
// The same for the chance of sounding.
static const float CP_OURS_SOUNDING_OCTAVE_UP = 0.5F;
static const float CP_OURS_SOUNDING_PARTIAL = 0.2F;

// What is left of an explained attack, against the chance that says nothing. More follows a soloist
// better through unisons, and runs on further when they stop.
static const float CP_OURS_LEFT = 0.75F;
// The same while the soloist is awaited, when the lattice would move on timing alone.
static const float CP_OURS_LEFT_AWAITED = 0.15F;
static const float CP_AWAITED_LONG_HOPS = 200; // That is, in an event this long,
static const float CP_AWAITED_AGE_HOPS = 30;   // once it is this old,
static const float CP_AWAITED_LATE_HOPS = 25;  // or when the next is this late

enum {
  CP_KIN = 9
};

/// A pitch that the pitch network may report for a sent note, and the chances that this explains.
typedef struct {
  int semitones; ///< Above the note
  float attack, sounding;
} CpKin;

CP_FORMULA CpKin cp_kin(int index) {
  const CpKin kin[CP_KIN] = {{0, 1, 1},
                             {12, CP_OURS_OCTAVE_UP, CP_OURS_SOUNDING_OCTAVE_UP},
                             {-12, CP_OURS_PARTIAL, CP_OURS_SOUNDING_PARTIAL},
                             {19, CP_OURS_PARTIAL, CP_OURS_SOUNDING_PARTIAL},
                             {24, CP_OURS_PARTIAL, CP_OURS_SOUNDING_PARTIAL},
                             {28, CP_OURS_NEAR, 0},
                             {-19, CP_OURS_NEAR, 0},
                             {1, CP_OURS_NEAR, 0},
                             {-1, CP_OURS_NEAR, 0}};
  return kin[index];
}

/// How much of a pitch's chances our notes explain: of an attack at each age, then of sounding.
CP_FORMULA void cp_ours(const CpSent* sent, const CpEcho* echo, int pitch, float ours[CP_NET_OFF]) {
  uint64_t windows[CP_NET_HELD];
  CP_UNROLLED
  for (int i = 0; i < CP_NET_HELD; ++i) {
    windows[i] = cp_echo_window(echo, i);
    ours[i] = sent->any_struck & windows[i] ? CP_OURS_ANYWHERE : 0;
  }
  ours[CP_NET_HELD] = 0;
  CP_UNROLLED
  for (int index = 0; index < CP_KIN; ++index) {
    const CpKin kin = cp_kin(index);
    const int note = pitch - kin.semitones;
    if (note < 0 || note >= CP_NET_PITCHES || (sent->sounding[note] == 0 && !sent->struck[note])) {
      continue;
    }
    const float held =
        sent->sounding[note] * (index ? CP_OURS_HELD_KIN * kin.attack : CP_OURS_HELD);
    CP_UNROLLED
    for (int i = 0; i < CP_NET_HELD; ++i) {
      ours[i] += held + (sent->struck[note] & windows[i] ? kin.attack : 0);
    }
    ours[CP_NET_HELD] = cp_max(ours[CP_NET_HELD], kin.sounding * sent->sounding[note]);
  }
}

CP_FORMULA bool cp_is_awaited(const CpBelief* belief) {
  return !belief->started || belief->age_hops > belief->due_hops + CP_AWAITED_LATE_HOPS ||
         (belief->due_hops > CP_AWAITED_LONG_HOPS && belief->age_hops > CP_AWAITED_AGE_HOPS);
}

/// An attack that we explain is capped just below the chance that says nothing. One that was not
/// heard stays unheard, since then the soloist did not play it either. Returns the pitch's chance
/// of CP_ECHO_CLASS as it was.
CP_FORMULA float cp_discount(CpPitchEvidence* pitches, const CpSent* sent, const CpEcho* echo,
                             const CpBelief* belief, int pitch) {
  const float least = 1e-12F;
  float chances[CP_NET_OFF];
  const float off = cp_net_chances(pitches, pitch, chances);
  if (cp_echo_is_absent(echo)) {
    return chances[CP_ECHO_CLASS];
  }
  float ours[CP_NET_OFF];
  cp_ours(sent, echo, pitch, ours);
  const float left = cp_is_awaited(belief) ? CP_OURS_LEFT_AWAITED : CP_OURS_LEFT;
  float attacks = 0;
  CP_UNROLLED
  for (int i = 0; i < CP_NET_HELD; ++i) {
    const float cap = left * cp_net_class_hops(i) * cp_attack_prior(i);
    const float kept = chances[i] * cap / (cap + cp_min(chances[i] + CP_OURS_HAZE, ours[i]));
    pitches->outputs[i][pitch] = cp_log(kept + least);
    attacks += kept;
  }
  const float unexplained = 1 - ours[CP_NET_HELD];
  const float sounding = cp_max(unexplained - off, 0) / cp_max(unexplained, 0.1F);
  const float held = cp_max(sounding - attacks, least);
  pitches->outputs[CP_NET_HELD][pitch] = cp_log(held);
  pitches->outputs[CP_NET_OFF][pitch] = cp_log(cp_max(1 - attacks - held, 1e-6F));
  return chances[CP_ECHO_CLASS];
}

#endif
