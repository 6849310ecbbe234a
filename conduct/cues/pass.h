// One pass through a piece's cues: which are still to fire. All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_CUES_PASS_H
#define COLLAPARTE_CONDUCT_CUES_PASS_H

#include "collaparte/cues.h"

typedef struct {
  CpCue cue;
  size_t order;       ///< Its index among the caller's cues
  double due_quarter; ///< Where it fires, but for the seconds by which it is early
  uint16_t state;     ///< What it sets, if it is to be caught up; or 0
  bool has_fired;
  double fired_quarter; ///< Where the clock was then
} CpPrompt;

typedef struct {
  const CpScore* score;
  double sample_rate;
  CpPrompt* prompts; ///< In order of `due_quarter`
  size_t count;
  double max_early_s;

  size_t first;           ///< None before this one is waiting
  double from_quarter;    ///< Cues that belong before this were jumped over
  double reached_quarter; ///< The furthest that the clock has been
  bool is_behind;         ///< Its states are still to be caught up
} CpPass;

/// Begins afresh at a place, which may be -INFINITY.
void cp_pass_locate(CpPass* pass, double quarter);

/// Takes the place that a start has joined and its first tick, and tells a pause from a jump.
void cp_pass_join(CpPass* pass, double quarter, const CpClockEvent* tick);

static inline bool cp_pass_awaits(const CpPass* pass, const CpPrompt* prompt) {
  return !prompt->has_fired && prompt->cue.quarter >= pass->from_quarter;
}

#endif
