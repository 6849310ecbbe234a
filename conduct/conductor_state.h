// What the conductor's two halves share: conductor.c takes estimates and commands, and
// conductor_transport.c makes the events.
#ifndef COLLAPARTE_CONDUCT_CONDUCTOR_STATE_H
#define COLLAPARTE_CONDUCT_CONDUCTOR_STATE_H

#include "conduct/attacks.h"
#include "conduct/clock.h"
#include "conduct/controller.h"
#include "conduct/count_in.h"
#include "conduct/doubt.h"
#include "conduct/interlude.h"
#include "conduct/loudness.h"

typedef enum {
  STOPPED,
  CUED, ///< Start or Continue is about to be sent
  ROLLING,
} Transport;

struct CpConductor {
  const CpScore* const* scores;
  size_t n_scores;
  size_t piece;
  const CpScore* score;            ///< Of that piece
  const CpScore* const* wholes;    ///< With the parts that are not followed, or NULL
  const CpScore* const* performed; ///< The same as they are played alone; NULL gives no course
  const CpRehearsals** rehearsals; ///< For each piece, or NULL
  double sample_rate;
  double lead_s;
  CpControl control;

  CpSoloist player;
  CpFindings findings;                  ///< All zero if it is given none
  CpFindings believed;                  ///< Those of the latest estimate that was acted on
  double opening_quarter, opening_next; ///< How far the start is sure, and the note after that
  CpRepeat repeat;
  CpLoudness loudness;
  CpAttacks attacks;
  CpHeldChord held_chord; ///< Of their latest note
  bool playing;           ///< The player has not paused or finished since they were last heard
  bool was_heard;         ///< Since the last change of place
  bool was_started;       ///< By cp_conductor_start(), since then
  bool is_unproven;       ///< We struck ahead of their latest note, which has not clearly sounded
  bool has_proofs;        ///< Some note has, as none does with a follower that gives no findings
  bool started;
  bool at_end;   ///< The clock stopped because the score ran out
  bool finished; ///< By cp_conductor_finish()
  bool held;

  CpInterlude interlude;
  CpCount count;
  double start_quarter; ///< Where cp_conductor_start() sets off, less the lead-in
  int lead_in_bars;
  double awaited_quarter; ///< The note that the follower last waited for
  double stale_until_s;   ///< Until then, estimates may be from before a change of place

  // For the course
  unsigned run;
  bool is_under_way; ///< Since the run began, the soloist was heard or an interlude set off
  bool news_due;
  double news_s; ///< When the latest estimate arrived

  Transport transport;
  uint64_t now;
  bool beat_due;         ///< The tick just sent was on a beat
  bool stop_due;         ///< The clock was halted while the receivers were playing
  bool stalled;          ///< The next tick is held back until its note is heard,
  double stall_frame;    ///< or until then
  double joined_quarter; ///< The note that the clock last joined on
  double cued_s;         ///< And when

  // The phase runs straight from one point to the next tick. Frames keep their fractions, so that
  // rounding does not add up.
  double from_quarter, from_frame;
  int64_t tick;
  double tick_frame;
  double tick_s; ///< The interval that ends there
};

static inline const CpScore* whole_score(const CpConductor* self) {
  return self->wholes ? self->wholes[self->piece] : self->score;
}

static inline double now_s(const CpConductor* self) {
  return (double)self->now / self->sample_rate;
}

#endif
