// The lattice's data. It has a row for each event of the score, and in each row a few cells:
// guesses at when that event began, each with a probability and a tempo of its own.
#ifndef COLLAPARTE_GPU_LATTICE_LAYOUT_H
#define COLLAPARTE_GPU_LATTICE_LAYOUT_H

#include "gpu/pitch_net/layout.h"

#include <stdbool.h>
#include <stdint.h>

enum {
  CP_EVENT_NOTES = 8,          ///< Notes of each kind that an event lists
  CP_FIGURE_NOTES = 4,         ///< The same for its ornaments
  CP_NO_NOTE = CP_NET_PITCHES, ///< Fills the rest of a list
  CP_OCTAVE = 12,
  CP_PITCH_PAD = CP_OCTAVE + 1, ///< Silent pitches on each side of a padded row
  CP_PADDED_PITCHES = CP_NET_PITCHES + 2 * CP_PITCH_PAD,
  CP_ROW_CELLS = 16,
  CP_PASSAGE_EVENTS = 12,    ///< On each side of a place, that count as the same passage
  CP_MAX_STEP = 3,           ///< A player who leaves events out moves on by at most this many
  CP_SOUNDING = CP_NET_HELD, ///< The column of evidence that follows the ages of an attack
  CP_EVIDENCE_COLUMNS,
};

static const float CP_NEVER_HOPS = 1e9F; ///< The length of a piece's last event

/// Notes that start together. Pitches count from CP_NET_LOWEST_PITCH.
typedef struct {
  uint8_t struck[CP_EVENT_NOTES];
  uint8_t held[CP_EVENT_NOTES];    ///< Earlier notes that still sound
  uint8_t figure[CP_FIGURE_NOTES]; ///< May be struck at any moment, as in a trill
  float struck_scale, sound_scale;
  float written_hops; ///< Until the next event, at the written tempo
  float jump_weight;  ///< How much players favour its place in the bar; about 1 on average
  float jump_prior;   ///< That a jump from far away lands here
  int shortcut_to;    ///< What follows if a repeat is left out here, or 0
} CpLatticeEvent;

/// A Gaussian belief in the natural log of played over written duration.
typedef struct {
  float mean, variance;
} CpStretch;

/// Probability on the move, with its stretch as weighted moments, so that flows merge by adding.
typedef struct {
  float mass, first, second;
} CpFlow;

typedef struct {
  float mass[CP_ROW_CELLS];
  float age_hops[CP_ROW_CELLS];
  float stretch_mean[CP_ROW_CELLS];
  float stretch_variance[CP_ROW_CELLS];
  float survival[CP_ROW_CELLS]; ///< The chance that the event would last as long as it has
  float earned[CP_ROW_CELLS];   ///< The evidence of its attack so far
} CpRow;

/// How strongly a hop speaks for each pitch. Its last row, for CP_NO_NOTE, is zero.
typedef struct {
  float of[CP_NET_PITCHES + 1][CP_EVIDENCE_COLUMNS];
  // As the pitch network has them, in whatever octave the player is
  float sounding[CP_PADDED_PITCHES]; ///< A chance
  float detuning[CP_PADDED_PITCHES]; ///< Semitones sharp
} CpEvidence;

/// The shares of the player's notes that sound an octave from where they are written.
typedef struct {
  float below, above;
  float misfit_hops; ///< Those in which notes did not fit, less those in which they did
} CpOctave;

/// The estimate of the player's tuning.
typedef struct {
  float semitones; ///< Sharp
  float weight;    ///< Of the evidence behind it
  float block_sum, block_weight;
  int block_hops;
  CpOctave octave;
} CpTuning;

/// A way past a repeat. All zero is none.
typedef struct {
  int from, to; ///< Events
} CpWayPast;

/// Everything that the lattice carries from hop to hop, apart from its rows.
typedef struct {
  float lost;         ///< The probability that the player is at no event: not started, or astray
  float scale;        ///< Brings `lost` and the rows to a sum of 1
  float narrowing;    ///< A factor on the beams, above 1 while too many rows are alive
  int place;          ///< The event that is reported
  int expected;       ///< The event at which a lost player most likely comes back
  int home;           ///< The last place in a passage that they stayed in
  int ahead;          ///< Where they are if they played on through a gap in the input
  CpWayPast shortcut; ///< The last that `place` has come near
  bool started;       ///< Whether `place` has been heard
  bool is_planted;    ///< The rows are empty, and all that is not lost enters at `place`
  float age_hops, due_hops, stretch; ///< Of `place`
  CpStretch usual;                   ///< The player's stretch over the last several seconds
  float settled_hops;                ///< Since `place` last leapt
  float quiet_hops;                  ///< Since the last attack of any pitch
  float halt_hops;                   ///< Counts down from the last halt
  float ahead_hops;                  ///< Counts down from the last gap
  float doubt;                       ///< Log odds that this is other music
  float confidence;
  CpTuning tuning;
} CpBelief;

/// The lattice as its formulas see it. The pointers are the back end's own.
typedef struct {
  const CpLatticeEvent* events;
  CpRow* rows;
  float* row_masses;
  int n_events;
} CpLattice;

#endif
