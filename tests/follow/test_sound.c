// Rooms, levels, tunings and instruments.
#include "tests/follow/trial.h"
#include "tests/support/require.h"

/// Adds dense echoes with as much energy as the direct sound, which fall by 60 dB in `decay_s`.
static void reverberate(CpTrial* trial, double decay_s) {
  enum {
    N_ECHOES = 1000
  };
  CpSound* const sound = &trial->sound;
  float* const dry = cp_allocate(sound->n_frames, sizeof *dry);
  memcpy(dry, sound->samples, sound->n_frames * sizeof *dry);
  CpRandom random = cp_random(1);
  for (int echo = 0; echo < N_ECHOES; ++echo) {
    // Echoes of one size that thin out, as the energy of a room's sound does.
    const double delay_s = 0.015 - decay_s * log10(1 - cp_random_uniform(&random)) / 6;
    const size_t delay = cp_trial_frame(trial, delay_s);
    const float gain = (echo % 2 ? 1.0F : -1.0F) / sqrtf(N_ECHOES);
    for (size_t i = delay; i < sound->n_frames; ++i) {
      sound->samples[i] += gain * dry[i - delay];
    }
  }
  free(dry);
}

static void follows_in_a_hall_that_rings_for_seconds(void** state) {
  CpTrial* const trial = *state;
  trial->noise_db = -50;
  cp_trial_compose(trial, 24);
  cp_trial_play(trial, 0, 24);
  cp_trial_record(trial);
  reverberate(trial, trial->value);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void follows_in_noise_nearly_as_loud_as_the_music(void** state) {
  CpTrial* const trial = *state;
  trial->noise_db = -32;
  cp_trial_compose(trial, 24);
  cp_trial_run_through(trial);
}

static void follows_at_a_gain_of_db(void** state) {
  CpTrial* const trial = *state;
  trial->tone.gain_db = trial->value;
  trial->noise_db += trial->value;
  cp_trial_compose(trial, 16);
  cp_trial_run_through(trial);
}

static void follows_a_clipped_input(void** state) {
  CpTrial* const trial = *state;
  trial->tone.gain_db = 30;
  cp_trial_compose(trial, 16);
  cp_trial_play(trial, 0, 16);
  cp_trial_record(trial);
  for (size_t i = 0; i < trial->sound.n_frames; ++i) {
    trial->sound.samples[i] = fmaxf(-1, fminf(trial->sound.samples[i], 1));
  }
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void follows_a_sudden_pianissimo(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 24);
  cp_trial_play(trial, 0, 24);
  for (size_t i = trial->take.n_notes / 2; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].loudness /= 20;
  }
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void follows_out_of_tune_by_cents(void** state) {
  CpTrial* const trial = *state;
  trial->tone.tuning_hz = 440 * exp2(trial->value / 1200);
  cp_trial_compose(trial, 24);
  cp_trial_run_through(trial);
}

static void follows_a_line_with_vibrato_out_of_tune_by_cents(void** state) {
  CpTrial* const trial = *state;
  trial->tone.instrument = CP_SUSTAINED;
  trial->tone.tuning_hz = 440 * exp2(trial->value / 1200);
  trial->sketch.bpm = trial->pace.bpm = 80;
  cp_sketch_invent(&trial->sketch, 0, 24, false, 1);
  cp_trial_load(trial);
  cp_trial_run_through(trial);
}

// A sharp instrument and a sharp player add up to notes that are nearer the next semitone.
static void learns_a_tuning_past_halfway_of_cents(void** state) {
  CpTrial* const trial = *state;
  trial->tone.instrument = CP_SUSTAINED;
  trial->tone.tuning_hz = 440 * exp2(trial->value / 1200);
  cp_sketch_invent(&trial->sketch, 0, 48, false, 1);
  cp_trial_load(trial);
  cp_trial_play(trial, 0, 48);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 8);
}

static void finds_a_player_who_is_off_by_octaves(void** state) {
  CpTrial* const trial = *state;
  trial->tone.instrument = CP_SUSTAINED;
  trial->tone.tuning_hz = 446 * exp2(trial->value);
  cp_sketch_invent(&trial->sketch, 0, 48, false, 1);
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, 48);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 6);
  assert_true(cp_trial_at(trial, passage.end_s - 2)->confidence > 0.9);
}

static void follows_a_tune_that_drops_an_octave_over_its_bass(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 80);
  cp_trial_play(trial, 0, 80);
  for (size_t i = trial->take.n_notes / 5; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].pitch -= trial->take.notes[i].pitch >= 60 ? 12 : 0;
  }
  cp_trial_hear(trial);
  cp_assert_keeps_up(trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(follows_in_a_hall_that_rings_for_seconds, 0.8),
      CP_TRIAL_WITH(follows_in_a_hall_that_rings_for_seconds, 2),
      CP_TRIAL(follows_in_noise_nearly_as_loud_as_the_music),
      CP_TRIAL_WITH(follows_at_a_gain_of_db, -60),
      CP_TRIAL_WITH(follows_at_a_gain_of_db, -30),
      CP_TRIAL_WITH(follows_at_a_gain_of_db, 10),
      CP_TRIAL(follows_a_clipped_input),
      CP_TRIAL(follows_a_sudden_pianissimo),
      CP_TRIAL_WITH(follows_out_of_tune_by_cents, -50),
      CP_TRIAL_WITH(follows_out_of_tune_by_cents, -25),
      CP_TRIAL_WITH(follows_out_of_tune_by_cents, 25),
      CP_TRIAL_WITH(follows_out_of_tune_by_cents, 50),
      CP_TRIAL_WITH(follows_a_line_with_vibrato_out_of_tune_by_cents, -50),
      CP_TRIAL_WITH(follows_a_line_with_vibrato_out_of_tune_by_cents, 0),
      CP_TRIAL_WITH(follows_a_line_with_vibrato_out_of_tune_by_cents, 50),
      CP_TRIAL_WITH(learns_a_tuning_past_halfway_of_cents, -60),
      CP_TRIAL_WITH(learns_a_tuning_past_halfway_of_cents, 60),
      CP_TRIAL_WITH(finds_a_player_who_is_off_by_octaves, -1),
      CP_TRIAL_WITH(finds_a_player_who_is_off_by_octaves, 1),
      CP_TRIAL(follows_a_tune_that_drops_an_octave_over_its_bass),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
