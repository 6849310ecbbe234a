// The soloist's loudness: whether they have let go of their note, and how loudly they play just
// now against their usual. All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_LOUDNESS_H
#define COLLAPARTE_CONDUCT_LOUDNESS_H

#include "collaparte/follower.h"

/// All zero is one that has heard nothing.
typedef struct {
  double heard_s;
  double onset_quarter;
  double envelope_db; ///< The note's peak, fading as fast as a held note may
  double quiet_s;     ///< For how long the level has been far below that
  bool was_sounding;  ///< The note's pitch was still heard after the attack
  double unheard_s;   ///< For how long it has not been

  double peak_db, written_db; ///< Of the note; the second is what the page asks
  double before_db;           ///< The peak of the note before it
  double recent_db, usual_db; ///< Means of the difference
  int n_notes;
} CpLoudness;

/// Takes an estimate of `solo`, made at `seconds`, and the `sounding` of its findings, or 0.
void cp_loudness_hear(CpLoudness* loudness, const CpScore* solo, const CpEstimate* estimate,
                      double sounding, double seconds);

/// Whether a note that is just beginning cannot be said to sound yet. The follower hears the faint
/// start of a bow or a breath well before a listener does.
bool cp_loudness_is_faint(const CpLoudness* loudness, const CpEstimate* estimate);

/// Since when the soloist is known to have let go of their latest note, or INFINITY while it
/// sounds.
double cp_loudness_release_s(const CpLoudness* loudness);

/// The factor for the accompaniment's velocities.
double cp_loudness_gain(const CpLoudness* loudness);

#endif
