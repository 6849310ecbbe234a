#include "tests/follow/trial.h"

#include "tests/support/require.h"

static const double ENTRY_S = 0.15;
static const double EARLIEST_NOTE_S = 0.03; // Jitter can bring a note this far ahead of its beat

int cp_trial_set_up(void** state) {
  CpTrial* const trial = cp_allocate(1, sizeof *trial);
  *trial = (CpTrial){.value = *state ? *(const double*)*state : 0,
                     .sketch = {.bpm = 120, .beats = 4},
                     .pace = {.bpm = 120, .rubato = 0.1, .jitter_s = 0.008},
                     .take = {.random = cp_random(1)},
                     .tone = {.sample_rate = 16000},
                     .noise_db = -70,
                     .options = {.device = {.kind = CP_DEVICE_CPU}}};
  *state = trial;
  return 0;
}

int cp_trial_tear_down(void** state) {
  CpTrial* const trial = *state;
  free(cp_trial_rewind(trial));
  free(trial->sound.samples);
  cp_performance_clear(&trial->take);
  cp_score_free(trial->score);
  cp_sketch_clear(&trial->sketch);
  free(trial);
  return 0;
}

void cp_trial_load(CpTrial* trial) {
  trial->take.score = trial->score = cp_sketch_load(&trial->sketch);
  cp_perform_rest(&trial->take, 1);
}

void cp_trial_compose(CpTrial* trial, double n_quarters) {
  cp_sketch_invent(&trial->sketch, 0, n_quarters, true, 1);
  cp_trial_load(trial);
}

void cp_trial_compose_form(CpTrial* trial, const char* form) {
  for (int i = 0; form[i]; ++i) {
    cp_sketch_invent(&trial->sketch, 16 * i, 16 * (i + 1), true, (unsigned)form[i]);
  }
  cp_trial_load(trial);
}

CpPassage cp_trial_play(CpTrial* trial, double from_quarter, double to_quarter) {
  cp_perform(&trial->take, from_quarter, to_quarter, trial->pace);
  return trial->take.passages[trial->take.n_passages - 1];
}

void cp_trial_add_note(CpTrial* trial, double start_s, double length_s, int pitch) {
  CpPerformance* const take = &trial->take;
  CP_ADD(take->notes, take->n_notes, (CpPlayedNote){start_s, start_s + length_s, pitch, 1});
}

void cp_trial_record(CpTrial* trial) {
  if (!trial->sound.samples) {
    cp_perform_rest(&trial->take, 0.5);
    trial->sound = cp_sound_render(&trial->take, trial->tone);
    cp_sound_add_noise(&trial->sound, trial->noise_db, 1);
  }
}

static void assert_sane(const CpTrial* trial, const CpEstimate* estimate) {
  assert_int_equal(estimate->frame, trial->frame);
  assert_true(estimate->quarter >= 0 && estimate->quarter <= trial->score->end_quarter);
  assert_true(estimate->confidence >= 0 && estimate->confidence <= 1);
  assert_true(isfinite(estimate->bpm) && estimate->bpm > 0);
  assert_true(isfinite(estimate->onset_age_s));
  assert_true(!isnan(estimate->level_db));
}

void cp_trial_hear_until(CpTrial* trial, double seconds) {
  cp_trial_record(trial);
  CpError error;
  trial->options.sample_rate = trial->sound.sample_rate;
  if (!trial->follower &&
      cp_follower_new(trial->score, &trial->options, &trial->follower, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  const size_t end = cp_trial_frame(trial, seconds);
  while (trial->frame + cp_follower_hop_frames(trial->follower) <= end) {
    const float* const samples = trial->sound.samples + trial->frame;
    trial->frame += cp_follower_hop_frames(trial->follower);
    CpEstimate estimate;
    assert_int_equal(cp_follower_hear(trial->follower, samples, &estimate, &error), CP_OK);
    CP_ADD(trial->estimates, trial->n_estimates, estimate);
    assert_sane(trial, &estimate);
  }
}

void cp_trial_hear(CpTrial* trial) {
  cp_trial_hear_until(trial, INFINITY);
}

void cp_trial_run_through(CpTrial* trial) {
  cp_trial_play(trial, trial->score->notes[0].quarter, trial->score->end_quarter);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

CpEstimate* cp_trial_rewind(CpTrial* trial) {
  CpEstimate* const estimates = trial->estimates;
  cp_follower_free(trial->follower);
  trial->follower = NULL;
  trial->estimates = NULL;
  trial->frame = trial->n_estimates = 0;
  return estimates;
}

size_t cp_trial_frame(const CpTrial* trial, double seconds) {
  return (size_t)fmin(round(seconds * trial->sound.sample_rate), (double)trial->sound.n_frames);
}

static double seconds_of(const CpTrial* trial, const CpEstimate* estimate) {
  return (double)estimate->frame / trial->sound.sample_rate;
}

const CpEstimate* cp_trial_at(const CpTrial* trial, double seconds) {
  size_t i = 0;
  while (i + 1 < trial->n_estimates && seconds_of(trial, &trial->estimates[i]) < seconds) {
    ++i;
  }
  return &trial->estimates[i];
}

bool cp_trial_is_near(const CpTrial* trial, const CpEstimate* estimate, double tolerance_s) {
  const double seconds = seconds_of(trial, estimate);
  for (size_t i = 0; i < trial->take.n_passages && estimate->state != CP_WAITING; ++i) {
    const CpPassage* const passage = &trial->take.passages[i];
    if (estimate->quarter >= passage->from_quarter && estimate->quarter <= passage->to_quarter &&
        fabs(cp_passage_seconds(passage, estimate->quarter) - seconds) <= tolerance_s) {
      return true;
    }
  }
  return false;
}

/// Shows what the follower said in the second that led up to a fault, and in the two after it.
static void print_around(const CpTrial* trial, const CpEstimate* fault) {
  for (int step = -4; step <= 8; ++step) {
    const CpEstimate* const estimate = cp_trial_at(trial, seconds_of(trial, fault) + step / 4.0);
    const double seconds = seconds_of(trial, estimate);
    const CpPassage* passage = &trial->take.passages[trial->take.n_passages - 1];
    while (passage > trial->take.passages && passage->start_s > seconds) {
      --passage;
    }
    print_error("%6.2f s: player at %5.2f; %-9s at %5.2f, %3.0f bpm, confidence %.2f\n", seconds,
                cp_passage_quarter(passage, seconds), cp_state_name(estimate->state),
                estimate->quarter, estimate->bpm, estimate->confidence);
  }
}

static void assert_share_near(const CpTrial* trial, double from_s, double to_s, double tolerance_s,
                              double share) {
  const CpEstimate* const first = cp_trial_at(trial, from_s);
  const CpEstimate* const end = cp_trial_at(trial, to_s);
  assert_true(first < end);
  const CpEstimate* fault = NULL;
  double n_near = 0;
  for (const CpEstimate* estimate = first; estimate < end; ++estimate) {
    if (cp_trial_is_near(trial, estimate, tolerance_s)) {
      ++n_near;
    } else if (!fault) {
      fault = estimate;
    }
  }
  const double found = n_near / (double)(end - first);
  if (fault && found < share) {
    print_around(trial, fault);
    fail_msg("%.0f%% of the hops from %.2f to %.2f s are within %g s, not %.0f%%", 100 * found,
             from_s, to_s, tolerance_s, 100 * share);
  }
}

void cp_assert_follows(const CpTrial* trial, size_t passage, double after_s) {
  const CpPassage* const played = &trial->take.passages[passage];
  assert_share_near(trial, played->start_s + after_s, played->end_s, 0.3, 0.97);
  assert_share_near(trial, played->start_s + after_s, played->end_s, 0.1, 0.85);
}

void cp_assert_keeps_up(const CpTrial* trial) {
  const CpPassage* const played = &trial->take.passages[0];
  assert_share_near(trial, played->start_s + ENTRY_S, played->end_s, 0.3, 0.9);
}

void cp_assert_state(const CpTrial* trial, double from_s, double to_s, CpState state) {
  const CpEstimate* const last = cp_trial_at(trial, to_s);
  for (const CpEstimate* estimate = cp_trial_at(trial, from_s); estimate <= last; ++estimate) {
    if (estimate->state != state) {
      print_around(trial, estimate);
      fail_msg("%s at %.2f s, not %s", cp_state_name(estimate->state), seconds_of(trial, estimate),
               cp_state_name(state));
    }
  }
}

void cp_assert_stays(const CpTrial* trial, double from_s, double to_s, double lowest,
                     double limit) {
  const CpEstimate* const last = cp_trial_at(trial, to_s);
  for (const CpEstimate* estimate = cp_trial_at(trial, from_s); estimate <= last; ++estimate) {
    if (estimate->quarter < lowest || estimate->quarter >= limit) {
      print_around(trial, estimate);
      fail_msg("at quarter %.2f at %.2f s, outside %g to %g", estimate->quarter,
               seconds_of(trial, estimate), lowest, limit);
    }
  }
}

void cp_assert_enters(const CpTrial* trial) {
  const double start_s = trial->take.passages[0].start_s;
  cp_assert_state(trial, 0, start_s - EARLIEST_NOTE_S, CP_WAITING);
  cp_assert_state(trial, start_s + ENTRY_S, start_s + 2 * ENTRY_S, CP_FOLLOWING);
  cp_assert_follows(trial, 0, ENTRY_S);
}
