#include "follow/remas/estimate.h"

#include "base/quarters.h"
#include "follow/method.h"
#include "follow/remas/chords.h"

static const double QUIET_DB = 30;       // This far under the recent playing is silence
static const double FORGET_DB_PER_S = 1; // How fast a loud passage stops counting as recent
static const double PAUSE_S = 0.5;       // Silence this long, where the score has none, is a pause

// The misfit is 0.3 to 0.5 for the right music and 0.7 to 0.9 for other music, and confidence is a
// half between them. Towards beta 0, bands that hold only noise count too, and both are higher.
static const double MISFIT_S = 1;
static const double HALF_MISFIT = 0.66, HALF_MISFIT_AT_BETA_0 = 0.8;
static const double MISFIT_SPREAD = 0.04;

static double frame_quarter(const CpScore* score, int frame) {
  return cp_score_quarter(score, frame * CP_REMAS_HOP_S);
}

/// A parameter file does not tell notes' starts from their ends, so every sounding state counts.
static void list_onsets(CpRemasEstimator* self) {
  const CpScore* const score = self->score;
  size_t note = 0;
  for (int i = 0; i < self->model->n_states; ++i) {
    const CpRemasState* const state = &self->model->states[i];
    while (note < score->n_notes &&
           cp_remas_frame_at(score, score->notes[note].quarter) < state->first_frame) {
      ++note;
    }
    if (score->remas && state->basis != CP_REMAS_SILENCE) {
      self->onsets[self->n_onsets++] =
          (CpRemasOnset){state, frame_quarter(score, state->first_frame)};
    } else if (note < score->n_notes &&
               cp_remas_frame_at(score, score->notes[note].quarter) == state->first_frame) {
      self->onsets[self->n_onsets++] = (CpRemasOnset){state, score->notes[note].quarter};
    }
  }
}

bool cp_remas_estimator_init(CpRemasEstimator* estimator, const CpScore* score,
                             const CpRemasModel* model, float beta, double resampler_delay_s) {
  *estimator =
      (CpRemasEstimator){.score = score,
                         .model = model,
                         .delay_s = resampler_delay_s + 0.5 * CP_REMAS_WINDOW / CP_REMAS_RATE,
                         .onsets = calloc((size_t)model->n_states, sizeof(CpRemasOnset)),
                         .tempo.speed = 1};
  estimator->half_misfit =
      HALF_MISFIT + (HALF_MISFIT_AT_BETA_0 - HALF_MISFIT) * cp_clamp(1 - beta, 0, 1);
  if (estimator->onsets) {
    list_onsets(estimator);
  }
  return estimator->onsets;
}

void cp_remas_estimator_clear(CpRemasEstimator* estimator) {
  free(estimator->onsets);
}

/// The last onset at or before a frame, or else the first.
static int find_onset(const CpRemasEstimator* self, int frame) {
  int low = 0;
  for (int count = self->n_onsets; count > 1; count -= count / 2) {
    low += self->onsets[low + count / 2].state->first_frame <= frame ? count / 2 : 0;
  }
  return low;
}

void cp_remas_estimator_locate(CpRemasEstimator* estimator, double quarter, double bpm) {
  int onset = find_onset(estimator, cp_remas_frame_at(estimator->score, quarter));
  onset += onset + 1 < estimator->n_onsets &&
           estimator->onsets[onset].quarter < quarter - CP_SAME_QUARTER;
  const double hint = bpm / cp_score_bpm(estimator->score, estimator->onsets[onset].quarter);
  const double speed = fmin(fmax(hint, 1.0 / CP_REMAS_STEP), CP_REMAS_STEP);
  estimator->tempo = (CpRemasTempo){.speed = bpm > 0 ? speed : estimator->tempo.speed};
  estimator->state = CP_WAITING;
  estimator->onset = onset;
  estimator->misfit = 0;
  estimator->loud_db = -INFINITY;
}

static void follow_onsets(CpRemasEstimator* self, int frame) {
  const int onset = find_onset(self, frame);
  if (onset == self->onset && self->state != CP_WAITING) {
    return;
  }
  const CpRemasState* const state = self->onsets[onset].state;
  const bool is_forwards = onset > self->onset;
  // A path that comes back, or lands deep in a state, did not see the note start.
  const int unseen = frame - state->first_frame < CP_REMAS_STEP ? 0 : frame - state->first_frame;
  self->onset = onset;
  self->onset_hop = self->hop - lround(unseen / self->tempo.speed);
  if (is_forwards && state->is_anchor && frame < state->end_frame) {
    cp_remas_tempo_add(&self->tempo, (CpRemasAnchor){self->hop, frame});
  }
}

static void weigh_evidence(CpRemasEstimator* self, const CpPathEnd* end, double level_db) {
  self->loud_db = fmax(self->loud_db - FORGET_DB_PER_S * CP_REMAS_HOP_S, level_db);
  self->quiet_hops = level_db < self->loud_db - QUIET_DB ? self->quiet_hops + 1 : 0;
  if (!self->quiet_hops && end->rise < CP_REMAS_UNREACHED) {
    const double usual = -expm1(-self->model->alpha / sqrt(cp_remas_frames(self->model)));
    self->misfit += (end->rise / usual - self->misfit) * CP_REMAS_HOP_S / MISFIT_S;
  }
}

static CpState read_state(const CpRemasEstimator* self, const CpPathEnd* end, double confidence,
                          double overdue_s) {
  const bool is_last = self->onset == self->n_onsets - 1;
  if (self->state == CP_FINISHED || end->rise >= CP_REMAS_UNREACHED ||
      (is_last && overdue_s >= 0)) {
    return CP_FINISHED;
  }
  const double quiet_s = self->quiet_hops * CP_REMAS_HOP_S;
  // The path cannot stand still, so in a pause it passes onsets that nobody plays.
  const bool is_adrift = self->hop - self->onset_hop < self->quiet_hops;
  if (quiet_s > PAUSE_S && (is_adrift || overdue_s > PAUSE_S || self->state == CP_PAUSED)) {
    return CP_PAUSED;
  }
  return cp_is_found(self->state, confidence) ? CP_FOLLOWING : CP_SEARCHING;
}

void cp_remas_read(CpRemasEstimator* estimator, const CpPathEnd* end, CpEstimate* estimate) {
  const CpScore* const score = estimator->score;
  ++estimator->hop;
  int frame = estimator->onsets[estimator->onset].state->first_frame;
  if (end) {
    frame = end->rise < CP_REMAS_UNREACHED ? end->frame : cp_remas_frames(estimator->model) - 1;
    follow_onsets(estimator, frame);
    weigh_evidence(estimator, end, estimate->level_db);
  }
  const CpRemasOnset* const onset = &estimator->onsets[estimator->onset];
  const bool is_last = estimator->onset == estimator->n_onsets - 1;
  estimate->score_frame = frame;
  estimate->onset_quarter = onset->quarter;
  estimate->next_quarter = is_last ? score->end_quarter : onset[1].quarter;
  estimate->quarter = frame_quarter(score, frame);
  if (!score->remas) { // Frames are rounded, and notes are not
    estimate->quarter = fmax(estimate->quarter, onset->quarter);
  }
  estimate->bpm = cp_score_bpm(score, estimate->quarter) * estimator->tempo.speed;
  if (end) {
    const double written_s =
        cp_score_seconds(score, estimate->next_quarter) - cp_score_seconds(score, onset->quarter);
    estimate->onset_age_s =
        (double)(estimator->hop - estimator->onset_hop) * CP_REMAS_HOP_S + estimator->delay_s;
    estimate->confidence =
        1 / (1 + exp((estimator->misfit - estimator->half_misfit) / MISFIT_SPREAD));
    estimator->state = read_state(estimator, end, estimate->confidence,
                                  estimate->onset_age_s - written_s / estimator->tempo.speed);
  }
  if (estimator->state == CP_PAUSED) {
    estimator->tempo.n_anchors = 0; // A line through the pause would be too slow
  }
  estimate->state = estimator->state;
}
