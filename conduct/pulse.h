// A metronome fitted to the player's notes: the least-squares line from written time to real time.
// While the player keeps to it, it knows the tempo far better than the latest notes do.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_PULSE_H
#define COLLAPARTE_CONDUCT_PULSE_H

#include <stdbool.h>

/// When a place is reached.
typedef struct {
  double written_s; ///< The place, as cp_score_seconds() gives it
  double real_s;
} CpMoment;

/// All zero is one that has heard nothing.
typedef struct {
  CpMoment latest, mean;
  double first_written_s;              ///< Of the line's first note
  double weight, variance, covariance; ///< Sums over the notes, in which old ones fade
  double unevenness_s;                 ///< How far recent notes have missed the line
  bool forgave;                        ///< The latest note strayed, and was left out
} CpPulse;

void cp_pulse_add(CpPulse* pulse, CpMoment note);

/// Forgets the line, so that a pause or a jump does not count as uneven playing.
void cp_pulse_drop_line(CpPulse* pulse);

/// Forgets a note that is no line yet. If the follower has skipped on from it, the two would give a
/// tempo that was never played.
void cp_pulse_drop_lone_note(CpPulse* pulse);

/// Whether the recent notes kept to their line. That is assumed at first.
bool cp_pulse_is_even(const CpPulse* pulse);

/// Whether there is a line, and both the recent notes and `note` keep to it.
bool cp_pulse_holds(const CpPulse* pulse, CpMoment note);

/// The line's slope, in real seconds a written second. There must be a line.
double cp_pulse_stretch(const CpPulse* pulse);

/// When the line reaches a place. There must be a line.
double cp_pulse_seconds(const CpPulse* pulse, double written_s);

#endif
