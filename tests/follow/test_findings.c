// What needs no hint: the key, the part, notes that come by MIDI, and whether a start is real.
#include "collaparte/aligner.h"
#include "tests/follow/trial.h"

enum {
  MIDDLE_C = 60
};

static CpFindings findings_of(const CpTrial* trial) {
  CpFindings findings = {.size = sizeof findings};
  cp_follower_findings(trial->follower, &findings);
  return findings;
}

static void sing(CpTrial* trial, double semitones, double n_played) {
  trial->tone.instrument = CP_SUSTAINED;
  trial->tone.tuning_hz = 440 * exp2(semitones / 12);
  cp_sketch_invent(&trial->sketch, 0, 24, false, 1);
  cp_trial_load(trial);
  cp_trial_play(trial, 0, n_played);
}

static void finds_an_offset_of_semitones(void** state) {
  CpTrial* const trial = *state;
  sing(trial, trial->value, 24);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 2.5);
  const CpFindings found = findings_of(trial);
  CP_ASSERT_NEAR(found.semitones + found.cents / 100, trial->value, 0.15);
  assert_false(found.is_provisional);
}

static void finds_the_part_that_plays_alone(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 32);
  CpScore* const score = trial->score;
  CpPart parts[2] = {score->parts[0], score->parts[0]};
  const CpPart* const own = score->parts;
  score->parts = parts;
  for (size_t i = 0; i < score->n_notes; ++i) {
    ((CpNote*)score->notes)[i].part = score->notes[i].pitch < MIDDLE_C;
  }
  cp_trial_play(trial, 0, 32);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].loudness *= trial->take.notes[i].pitch < MIDDLE_C;
  }
  cp_trial_hear(trial);
  score->parts = own;
  assert_int_equal(findings_of(trial).part, 1);
  CP_ASSERT_NEAR(cp_trial_at(trial, trial->take.passages[0].end_s - 2)->quarter, 28, 1);
}

static void waits_again_after_a_false_start(void** state) {
  CpTrial* const trial = *state;
  const double end = cp_sketch_enter(&trial->sketch, 0, "C5:1 E5 G5 F5 D5 B4 C5 G4 A4 C5 E5 D5");
  cp_trial_load(trial);
  cp_perform_rest(&trial->take, 9);
  cp_trial_play(trial, 0, end);
  cp_trial_add_note(trial, 1, 0.4, 72);
  for (int i = 0; i < 20; ++i) {
    cp_trial_add_note(trial, 1.5 + 0.25 * i, 0.2, i % 2 ? 44 : 50);
  }
  cp_trial_hear_until(trial, 1.4);
  assert_int_equal(cp_trial_at(trial, 1.3)->state, CP_FOLLOWING);
  assert_true(findings_of(trial).is_provisional);
  cp_trial_hear(trial);
  cp_assert_state(trial, 7, 9.9, CP_WAITING);
  cp_assert_follows(trial, 0, 0.3);
}

// The warm-up has the notes that open a verse, and the last that it fits end the first verse.
static void starts_at_the_first_verse_after_a_warm_up_that_fits(void** state) {
  CpTrial* const trial = *state;
  const char* const verse = "C4:1 D4 E4 F4 G4 A4 F#5 C#5 D#5 G#4 A#4 B3 F5 D5 B4 G3";
  const double end =
      cp_sketch_enter(&trial->sketch, cp_sketch_enter(&trial->sketch, 0, verse), verse);
  cp_trial_load(trial);
  cp_perform_rest(&trial->take, 7);
  cp_trial_play(trial, 0, end);
  static const int warm_up[] = {60, 62, 64, 65, 67, 69, 77, 74, 71, 55};
  for (int i = 0; i < 10; ++i) {
    cp_trial_add_note(trial, 1 + 0.5 * i, 0.45, warm_up[i]);
  }
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 1.5);
}

// Every four notes fit somewhere, but the score never leads from one such scrap to the next.
static void is_not_sure_of_scraps(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_invent(&trial->sketch, 0, 64, false, 1);
  cp_trial_load(trial);
  static const int starts[] = {0, 40, 16, 52, 8, 32, 56, 24};
  for (int i = 0; i < 8; ++i) {
    cp_trial_play(trial, starts[i], starts[i] + (i ? 4 : 6));
  }
  cp_trial_hear(trial);
  for (size_t i = trial->n_estimates / 2; i < trial->n_estimates; ++i) {
    assert_int_not_equal(trial->estimates[i].state, CP_FOLLOWING);
  }
}

static void moves_in_the_hop_of_a_midi_note(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "C4:1 C#4 D4 D#4 E4 F4 F#4 G4");
  cp_trial_load(trial);
  trial->options.sample_rate = 16000;
  trial->options.tuning_hz = trial->value;
  assert_int_equal(cp_follower_new(trial->score, &trial->options, &trial->follower, NULL), CP_OK);
  const float silence[16000 / CP_HOPS_PER_S] = {0};
  CpEstimate estimate = {0};
  for (int hop = 0; hop < 400; ++hop) {
    const int note = hop / 50;
    if (hop % 50 == 0 || hop % 50 == 45) {
      const uint8_t velocity = hop % 50 ? 0 : 80;
      cp_follower_play(
          trial->follower,
          &(CpMidiMessage){estimate.frame + 80, {0x90, (uint8_t)(MIDDLE_C + note), velocity}, 3});
    }
    assert_int_equal(cp_follower_hear(trial->follower, silence, &estimate, NULL), CP_OK);
    assert_true(note < 2 || (estimate.state == CP_FOLLOWING && estimate.onset_quarter == note));
  }
  assert_int_equal(findings_of(trial).semitones, trial->value < 440 ? -1 : 0);
}

static void hears_the_microphone_again_after_an_a_from_the_keyboard(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 16);
  cp_perform_rest(&trial->take, 4);
  cp_trial_play(trial, 0, 16);
  cp_trial_hear_until(trial, 0.2);
  cp_follower_play(trial->follower, &(CpMidiMessage){trial->frame, {0x90, 69, 80}, 3});
  cp_trial_hear_until(trial, 1);
  cp_follower_play(trial->follower, &(CpMidiMessage){trial->frame, {0x80, 69, 0}, 3});
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 0.3);
}

static void the_aligner_gives_the_key_and_the_notes_left_out(void** state) {
  CpTrial* const trial = *state;
  sing(trial, 3, 16);
  cp_trial_record(trial);
  cp_trial_hear_until(trial, 0);
  CpAligner* aligner = NULL;
  assert_int_equal(cp_aligner_new(trial->follower, NULL, &aligner, NULL), CP_OK);
  cp_trial_hear(trial);
  assert_int_equal(cp_aligner_finish(aligner, NULL), CP_OK);
  CpFindings found = {.size = sizeof found};
  assert_int_equal(cp_aligner_findings(aligner, &found), 0);
  assert_int_equal(found.semitones, 3);
  size_t cursor = 0;
  CpAlignerGap gap = {.size = sizeof gap};
  assert_true(cp_aligner_next_gap(aligner, &cursor, &gap));
  CP_ASSERT_NEAR(gap.from_quarter, 16, 1);
  assert_true(gap.to_quarter == trial->score->end_quarter && !gap.has_notes);
  assert_false(cp_aligner_next_gap(aligner, &cursor, &gap));
  cp_aligner_free(aligner);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(finds_an_offset_of_semitones, -13.8),
      CP_TRIAL_WITH(finds_an_offset_of_semitones, 4.3),
      CP_TRIAL(finds_the_part_that_plays_alone),
      CP_TRIAL(waits_again_after_a_false_start),
      CP_TRIAL(starts_at_the_first_verse_after_a_warm_up_that_fits),
      CP_TRIAL(is_not_sure_of_scraps),
      CP_TRIAL_WITH(moves_in_the_hop_of_a_midi_note, 440),
      CP_TRIAL_WITH(moves_in_the_hop_of_a_midi_note, 415),
      CP_TRIAL(hears_the_microphone_again_after_an_a_from_the_keyboard),
      CP_TRIAL(the_aligner_gives_the_key_and_the_notes_left_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
