// The lattice's data. It has a row for each event of the score in each key that it may be played
// in, and in each row a few cells: guesses at when that event began, each with a probability, a
// tempo and a pitch offset of its own.
//
// Few rows are alive at a time, so the keys share their memory: event e in key k lies in row
// e + k * key_stride, and the likelier of two that want a row has it.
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
  CP_WRITTEN_KEY = 14, ///< Keys are a semitone apart, and there are this many on each side
  CP_KEYS = 2 * CP_WRITTEN_KEY + 1,
  CP_ALL_PARTS = -1,
  CP_MAX_CHAINS = 17,    ///< For a piece: all its parts together, and each of up to 16 alone
  CP_SEMITONE_STEPS = 4, ///< Of the grid of pitches on which there is evidence
  CP_GRID_MARGIN = 2,    ///< Semitones of it on each side of the pitch network's
  CP_GRID_SEMITONES = CP_NET_PITCHES + 2 * CP_GRID_MARGIN,
  CP_GRID_POINTS = CP_GRID_SEMITONES * CP_SEMITONE_STEPS,
  CP_ROW_CELLS = 16,
  CP_PASSAGE_EVENTS = 12,    ///< On each side of a place, that count as the same passage
  CP_MAX_STEP = 3,           ///< A player who leaves events out moves on by at most this many
  CP_CLEAR_CLASS = 4,        ///< The age at which the pitches of an attack are clear
  CP_SOUNDING = CP_NET_HELD, ///< The column of evidence that follows the ages of an attack
  CP_EVIDENCE_COLUMNS,
};

static const float CP_NEVER_HOPS = 1e9F; ///< The length of a chain's last event

/// Notes that start together. Pitches count from CP_NET_LOWEST_PITCH. Each piece is a chain of
/// events, and after all of those, so is each of its parts alone.
typedef struct {
  uint8_t struck[CP_EVENT_NOTES];
  uint8_t held[CP_EVENT_NOTES];    ///< Earlier notes that still sound
  uint8_t figure[CP_FIGURE_NOTES]; ///< May be struck at any moment, as in a trill
  float struck_scale, sound_scale;
  float written_hops;             ///< Until the next event, at the written tempo
  float restrike_hops;            ///< If the next repeats it, an attack this soon is still its own
  float step_shares[CP_MAX_STEP]; ///< Of what leaves the events before it, that comes here
  float jump_weight; ///< How much players favour its place in the bar; about 1 on average
  float twin_share;  ///< A factor on `jump_prior`, if the same passage has come before
  int next_twin;     ///< The chord at which it comes again, or INT_MAX
  float jump_prior;  ///< That a jump from far away lands here
  int shortcut_to;   ///< What follows if a repeat is left out here, or 0
  int part;          ///< A code for one part or staff, or CP_ALL_PARTS
  int chord;         ///< The event of all the parts that holds this one
} CpLatticeEvent;

/// A Gaussian belief in the natural log of played over written duration.
typedef struct {
  float mean, variance;
} CpStretch;

/// Probability on the move. The stretch's moments and the offset are weighted by its mass, so that
/// flows merge by adding.
typedef struct {
  float mass, first, second, offset;
} CpFlow;

/// A row as a whole, after a hop. All zero is one that is not alive.
typedef struct {
  CpFlow outflow;
  float mass;   ///< The outflow's too
  float offset; ///< The mean of its cells'
  int key;
  int source; ///< The row that its newest cell came from, or CP_NO_ROW
} CpRowSum;

enum {
  CP_NO_ROW = -1
};

typedef struct {
  float mass[CP_ROW_CELLS];
  float age_hops[CP_ROW_CELLS];
  float stretch_mean[CP_ROW_CELLS];
  float stretch_variance[CP_ROW_CELLS];
  float offset[CP_ROW_CELLS];   ///< Semitones that the player sounds above the events
  float survival[CP_ROW_CELLS]; ///< The chance that the event would last as long as it has
  float earned[CP_ROW_CELLS];   ///< The evidence of its attack so far
} CpRow;

/// How strongly a hop speaks for each pitch of the grid.
typedef struct {
  float of[CP_GRID_POINTS][CP_EVIDENCE_COLUMNS];
  float sharpness[CP_GRID_POINTS];     ///< Semitones up to what sounds near it
  float attacks[CP_GRID_POINTS];       ///< The chance of one in CP_CLEAR_CLASS
  float attack_power;                  ///< The sum over all semitones of its square
  float energies[CP_EVIDENCE_COLUMNS]; ///< The square of the most that any event could get
  float music;                         ///< The chance that anyone is playing
} CpEvidence;

/// What has been found out about the player, apart from their place.
typedef struct {
  int key, part;
  float offset;
  float spread;                 ///< Semitones by which their notes scatter about the offset
  float trust;                  ///< Log odds that the key and the part have not changed
  float explained, unexplained; ///< The recent power of attacks that the score has, and of others
  float other_keys;  ///< A factor on the chance of those; below 1 if the key was hinted at
  CpStretch stretch; ///< Over the last several seconds
} CpPlayerModel;

/// A way past a repeat. All zero is none.
typedef struct {
  int from, to; ///< Events
} CpWayPast;

/// Where the player is expected to come in: an event in each of some chains.
typedef struct {
  int events[CP_MAX_CHAINS];
  int count;
} CpEntrances;

/// Everything that the lattice carries from hop to hop, apart from its rows.
typedef struct {
  float lost;           ///< The probability that the player is at no event: not started, or astray
  float scale;          ///< Brings `lost` and the rows to a sum of 1
  float narrowing;      ///< A factor on the beams, above 1 while too many rows are alive
  int place, key;       ///< The event that is reported, and its key
  int chord;            ///< That of `place`
  int home;             ///< The last chord in a passage that they stayed in
  int ahead;            ///< The chord they are at if they played on through a gap in the input
  CpEntrances expected; ///< The start until that is borne out, and then what follows `place`
  CpEntrances opening;  ///< The start, until there is no going back to wait there
  CpWayPast shortcut;   ///< The last that `place` has come near
  bool started;         ///< Whether `place` has been heard
  bool is_sure;         ///< Of `place`, enough to act on it
  bool is_accompanied;  ///< Our own notes may be heard in the next hop; the tracker sets this
  bool is_planted;      ///< The rows are empty, and all that is not lost enters at `place`
  int unproven_notes;   ///< That have yet to bear the start out
  int part;             ///< That of `place`
  float age_hops, due_hops, stretch, offset, sounding; ///< Of `place`
  float settled_hops;                                  ///< Since `place` last leapt
  float quiet_hops;                                    ///< Since the last attack of any pitch
  float halt;       ///< From 0 to 1, how far they have lately halted
  float ahead_hops; ///< Counts down from the last gap
  float doubt;      ///< Log odds that this is other music
  float confidence;
  float credit; ///< Notes that bore the follower out, less its errors. In debt it is not sure
  unsigned n_searches; ///< Hops in which other keys were tried, which take turns
  CpPlayerModel player;
} CpBelief;

/// The lattice as its formulas see it. The pointers are the back end's own.
typedef struct {
  const CpLatticeEvent* events;
  CpRow* rows;
  CpRowSum* sums;
  int n_events;
  int n_chords;   ///< The events of all the parts together, which come first
  int key_stride; ///< A power of two
  int n_rows;
} CpLattice;

/// A lattice with no rows yet.
static inline CpLattice cp_lattice_plan(const CpLatticeEvent* events, int n_events, int n_chords) {
  const int most = 256;
  int stride = 1;
  while (stride < n_events && stride < most) {
    stride *= 2;
  }
  const CpLattice lattice = {
      events, 0, 0, n_events, n_chords, stride, n_events + (CP_KEYS - 1) * stride};
  return lattice;
}

#endif
