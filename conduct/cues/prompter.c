// The prompter. Each tick of the conductor says how the phase runs up to the next one, so the cues
// in between are put in order then, each with its exact frame.
#include "collaparte/cues.h"

#include "base/error.h"
#include "base/quarters.h"
#include "conduct/clock.h"
#include "conduct/cues/notes.h"
#include "conduct/cues/pass.h"

#include <math.h>
#include <stdlib.h>

// Keeps a cue that lies on a tick from being rounded to the frame before it.
static const double ROUNDING_FRAMES = 1e-3;

typedef struct {
  CpPrompt* prompt;
  uint64_t frame;
  bool is_caught_up; ///< That is no firing, so it is still due if the player goes back
} Due;

struct CpPrompter {
  CpPrompt* prompts;
  size_t n_prompts;
  CpPass* passes; ///< One for each piece
  size_t n_pieces;
  CpPass* pass; ///< The one under way

  double joined_quarter; ///< Of the latest Start or Continue
  double limit_quarter;
  bool is_rolling;
  CpClockEvent tick; ///< The latest
  double end_frame;  ///< Of that tick, or of a Stop within it
  bool has_tick;     ///< Since the last locate
  Due* due;          ///< The cues up to the next tick, in order of time
  size_t n_due, n_sent;
  CpCueNotes notes;
  uint32_t latest[UINT16_MAX + 1]; ///< In catching up, the index of each state's last prompt
};

static bool is_span(CpCueSpan span) {
  return span.quarters >= 0 && span.quarters <= CP_MAX_QUARTERS && span.seconds >= 0 &&
         span.seconds <= CP_MAX_QUARTERS;
}

static bool is_valid(const CpCue* cue, size_t n_scores) {
  return cue->piece < n_scores && isfinite(cue->quarter) && is_span(cue->early) &&
         is_span(cue->length) && cue->n_midi <= CP_MAX_MIDI_BYTES &&
         (cue->n_midi < 2 || cue->midi[1] < 0x80);
}

static int by_due_place(const void* left, const void* right) {
  const CpPrompt* const a = left;
  const CpPrompt* const b = right;
  if (a->cue.piece != b->cue.piece) {
    return a->cue.piece < b->cue.piece ? -1 : 1;
  }
  if (a->due_quarter != b->due_quarter) {
    return a->due_quarter < b->due_quarter ? -1 : 1;
  }
  return a->order < b->order ? -1 : 1;
}

static CpStatus add_cues(CpPrompter* self, const CpCue* cues, size_t n_cues, CpError* error) {
  for (size_t i = 0; i < n_cues; ++i) {
    const CpCue* const cue = &cues[i];
    if (!is_valid(cue, self->n_pieces)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "cue %zu has a field that is out of range", i);
    }
    CpPass* const pass = &self->passes[cue->piece];
    if (++pass->count > CP_MAX_CUES) {
      return CP_FAIL(error, CP_ERR_LIMIT, "a piece may have at most %d cues", CP_MAX_CUES);
    }
    pass->max_early_s = fmax(pass->max_early_s, cue->early.seconds);
    // The clock stops where the music ends, so what comes later goes with its last tick.
    const double last = cp_clock_quarter(pass->score, cp_clock_end_tick(pass->score) - 1);
    self->prompts[i] = (CpPrompt){
        .cue = *cue, .order = i, .due_quarter = fmin(cue->quarter - cue->early.quarters, last)};
  }
  qsort(self->prompts, n_cues, sizeof *self->prompts, by_due_place);
  for (size_t piece = 0, first = 0; piece < self->n_pieces; first += self->passes[piece++].count) {
    self->passes[piece].prompts = &self->prompts[first];
  }
  return CP_OK;
}

CpStatus cp_prompter_new(const CpScore* const* scores, size_t n_scores, const CpCue* cues,
                         size_t n_cues, int sample_rate, CpPrompter** prompter, CpError* error) {
  if (n_scores == 0 || sample_rate <= 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "cues need a score and a sample rate");
  }
  CpPrompter* const self = calloc(1, sizeof *self);
  if (self) {
    self->prompts = calloc(n_cues + 1, sizeof *self->prompts);
    self->due = calloc(n_cues + 1, sizeof *self->due);
    self->passes = calloc(n_scores, sizeof *self->passes);
    self->n_prompts = n_cues;
    self->n_pieces = n_scores;
  }
  if (!self || !self->prompts || !self->due || !self->passes) {
    cp_prompter_free(self);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for %zu cues", n_cues);
  }
  for (size_t i = 0; i < n_scores; ++i) {
    self->passes[i] = (CpPass){.score = scores[i], .sample_rate = sample_rate};
  }
  const CpStatus status = add_cues(self, cues, n_cues, error);
  if (status != CP_OK) {
    cp_prompter_free(self);
    return status;
  }
  cp_prompter_locate(self, 0, -INFINITY);
  cp_prompter_limit(self, INFINITY);
  *prompter = self;
  return CP_OK;
}

void cp_prompter_free(CpPrompter* prompter) {
  if (prompter) {
    free(prompter->prompts);
    free(prompter->due);
    free(prompter->passes);
    free(prompter);
  }
}

void cp_prompter_set_states(CpPrompter* prompter, const uint16_t* states) {
  for (size_t i = 0; i < prompter->n_prompts; ++i) {
    prompter->prompts[i].state = states[prompter->prompts[i].order];
  }
}

void cp_prompter_locate(CpPrompter* prompter, size_t piece, double quarter) {
  if (piece < prompter->n_pieces) {
    prompter->pass = &prompter->passes[piece];
    prompter->is_rolling = prompter->has_tick = false;
    prompter->n_due = prompter->n_sent = 0;
    cp_pass_locate(prompter->pass, quarter);
  }
}

void cp_prompter_limit(CpPrompter* prompter, double quarter) {
  prompter->limit_quarter = quarter + CP_SAME_QUARTER;
}

/// Cues come nearly in order of time, so this seldom moves any.
static void insert_due(CpPrompter* self, Due due) {
  size_t at = self->n_due++;
  for (; at > 0 && self->due[at - 1].frame > due.frame; --at) {
    self->due[at] = self->due[at - 1];
  }
  self->due[at] = due;
}

/// When a cue is due, if the clock went on as in its latest tick.
static double due_frame(const CpPrompter* self, const CpPrompt* prompt) {
  return cp_clock_frame_at(&self->tick, self->pass->score, prompt->due_quarter) -
         prompt->cue.early.seconds * self->pass->sample_rate + ROUNDING_FRAMES;
}

static bool is_due(const CpPrompter* self, const CpPrompt* prompt) {
  return due_frame(self, prompt) < self->end_frame && prompt->cue.quarter <= self->limit_quarter;
}

/// Lists the last cue of each state that is no longer awaited, unless this tick brings the next.
static void catch_up(CpPrompter* self) {
  CpPass* const pass = self->pass;
  for (uint32_t i = 0; i < pass->count; ++i) {
    if (!cp_pass_awaits(pass, &pass->prompts[i]) || is_due(self, &pass->prompts[i])) {
      self->latest[pass->prompts[i].state] = i;
    }
  }
  for (uint32_t i = 0; i < pass->count; ++i) {
    CpPrompt* const prompt = &pass->prompts[i];
    if (prompt->state && !cp_pass_awaits(pass, prompt) && self->latest[prompt->state] == i) {
      insert_due(self, (Due){prompt, self->tick.frame, .is_caught_up = true});
    }
  }
  pass->is_behind = false;
}

/// Lists the cues that are due before the next tick, or overdue.
static void plan(CpPrompter* self) {
  CpPass* const pass = self->pass;
  const CpClockEvent* const tick = &self->tick;
  while (pass->first < pass->count && !cp_pass_awaits(pass, &pass->prompts[pass->first])) {
    ++pass->first;
  }
  const double end = self->end_frame;
  for (CpPrompt* prompt = &pass->prompts[pass->first]; prompt < pass->prompts + pass->count;
       ++prompt) {
    const double frame = due_frame(self, prompt);
    if (frame - (pass->max_early_s - prompt->cue.early.seconds) * pass->sample_rate >= end) {
      break;
    }
    if (is_due(self, prompt) && cp_pass_awaits(pass, prompt)) {
      insert_due(self, (Due){prompt, .frame = (uint64_t)fmax(frame, (double)tick->frame)});
    }
  }
}

static void hear_tick(CpPrompter* self, const CpClockEvent* tick) {
  if (self->pass != &self->passes[tick->piece]) {
    cp_prompter_locate(self, tick->piece, -INFINITY);
  }
  if (!self->is_rolling) {
    cp_pass_join(self->pass, self->joined_quarter, tick);
    self->is_rolling = true;
  }
  self->pass->reached_quarter = fmax(self->pass->reached_quarter, tick->quarter);
  self->tick = *tick;
  self->end_frame = floor(tick->next_frame);
  self->has_tick = true;
  self->n_due = self->n_sent = 0;
  if (self->pass->is_behind && self->limit_quarter >= self->pass->from_quarter) {
    catch_up(self);
  }
  plan(self);
}

void cp_prompter_take_over(CpPrompter* prompter, const CpPrompter* from) {
  CpPrompter* const self = prompter;
  CpPass* const pass = self->pass = &self->passes[from->pass - from->passes];
  pass->from_quarter = from->pass->from_quarter;
  pass->reached_quarter = from->pass->reached_quarter;
  pass->is_behind = true;
  self->joined_quarter = from->joined_quarter;
  self->limit_quarter = from->limit_quarter;
  self->is_rolling = from->is_rolling;
  self->has_tick = from->has_tick;
  self->tick = from->tick;
  self->end_frame = from->end_frame;
  self->notes = from->notes;
  for (size_t i = 0; self->has_tick && i < pass->count; ++i) {
    CpPrompt* const prompt = &pass->prompts[i];
    prompt->has_fired =
        prompt->cue.quarter >= pass->from_quarter && prompt->cue.quarter <= self->limit_quarter &&
        (prompt->due_quarter <= pass->reached_quarter || due_frame(self, prompt) < self->end_frame);
    prompt->fired_quarter = fmin(prompt->due_quarter, pass->reached_quarter);
  }
}

void cp_prompter_hear(CpPrompter* prompter, const CpClockEvent* event) {
  cp_cue_notes_hear(&prompter->notes, event);
  if (event->kind == CP_CLOCK_TICK && event->piece < prompter->n_pieces) {
    hear_tick(prompter, event);
  } else if (event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE) {
    prompter->joined_quarter = event->joined_quarter;
  } else if (event->kind == CP_CLOCK_STOP) {
    prompter->end_frame = fmin(prompter->end_frame, (double)event->frame);
    prompter->is_rolling = false;
    prompter->n_due = prompter->n_sent = 0;
  }
}

static CpCueEvent fire(CpPrompter* self, const Due* due) {
  const CpCue* const cue = &due->prompt->cue;
  CpCueNote* const same = cp_cue_notes_find(&self->notes, cue);
  if (same) {
    return cp_cue_notes_end(&self->notes, same, due->frame); // The cue stays next in line
  }
  cp_cue_notes_begin(&self->notes, cue, &self->tick, due->frame, self->pass->sample_rate);
  if (!due->is_caught_up) {
    due->prompt->has_fired = true;
    due->prompt->fired_quarter = self->tick.quarter;
  }
  self->n_sent += 1;
  return (CpCueEvent){.frame = due->frame,
                      .midi = {cue->midi[0], cue->midi[1], cue->midi[2]},
                      .n_midi = cue->n_midi,
                      .data = cue->data};
}

bool cp_prompter_advance(CpPrompter* prompter, uint64_t frame, CpCueEvent* event) {
  const Due* const due =
      prompter->n_sent < prompter->n_due ? &prompter->due[prompter->n_sent] : NULL;
  CpCueNote* const note = cp_cue_notes_next(&prompter->notes);
  if (note && note->end_frame < frame && (!due || note->end_frame <= due->frame)) {
    *event = cp_cue_notes_end(&prompter->notes, note, note->end_frame);
    return true;
  }
  if (due && due->frame < frame) {
    *event = fire(prompter, due);
    return true;
  }
  return false;
}
