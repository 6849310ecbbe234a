// What a score says besides its notes: ornaments, fermatas, the pedal, and repeats.
#include "follow/chords.h"
#include "score/builder.h"
#include "tests/follow/trial.h"
#include "tests/support/gpu.h"

enum {
  B4 = 71,
  C5 = 72,
};

static CpDevice device = {.kind = CP_DEVICE_CPU};

/// Puts a sign on a note of the loaded score, and returns the note's index.
static size_t mark(CpTrial* trial, double quarter, int pitch, CpNoteSign sign) {
  CpNote* const notes = ((CpScoreBuilder*)trial->score)->notes;
  size_t index = cp_score_find_note(trial->score, quarter);
  while (notes[index].pitch != pitch) {
    ++index;
  }
  notes[index].signs = (uint8_t)sign;
  notes[index].upper_semitones = 1;
  notes[index].lower_semitones = 2;
  return index;
}

static void hear(CpTrial* trial) {
  trial->options.device = device;
  cp_trial_hear(trial);
}

static CpChord chord_at(const CpScore* score, double quarter) {
  CpChordWalk walk = {.score = score, .part = CP_ALL_PARTS};
  CpChord chord = {0};
  while (cp_chord_walk_next(&walk, &chord) && chord.quarter < quarter) {
  }
  assert_true(chord.quarter == quarter);
  return chord;
}

static bool has(const bool pitches[CP_NET_PITCHES], int midi_pitch) {
  return pitches[midi_pitch - CP_NET_LOWEST_PITCH];
}

static void an_ornament_lasts_as_long_as_its_note(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "B4:2 E5:1");
  cp_sketch_enter(&trial->sketch, 0, "G2:1 D3 C3");
  cp_trial_load(trial);
  mark(trial, 0, B4, CP_NOTE_TURN);
  const CpChord under = chord_at(trial->score, 1);
  for (int pitch = B4 - 3; pitch <= B4 + 3; ++pitch) {
    assert_int_equal(has(under.figure, pitch), pitch == B4 - 2 || pitch == B4 || pitch == C5);
    assert_false(has(chord_at(trial->score, 2).figure, pitch));
  }
}

static void the_pedal_holds_notes_until_it_is_changed(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "B4:0.5 C5 D5 E5");
  cp_sketch_message(&trial->sketch, 0, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL, 127);
  cp_sketch_message(&trial->sketch, 1.5, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL, 0);
  cp_sketch_message(&trial->sketch, 1.5, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL, 127);
  cp_trial_load(trial);
  assert_true(has(chord_at(trial->score, 1).held, B4));
  assert_true(has(chord_at(trial->score, 1).held, C5));
  assert_false(has(chord_at(trial->score, 1.5).held, C5));
}

static void a_fermata_draws_out_the_last_note_under_it(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "B4:2 E5:1");
  cp_sketch_enter(&trial->sketch, 0, "G2:1 D3 C3");
  cp_trial_load(trial);
  mark(trial, 0, B4, CP_NOTE_FERMATA);
  for (int quarter = 0; quarter < 3; ++quarter) {
    assert_int_equal(chord_at(trial->score, quarter).has_fermata, quarter == 1);
  }
}

static void sits_out_a_written_trill_whose_notes_come_next(void** state) {
  CpTrial* const trial = *state;
  static const double TRILL_NOTE_S = 0.11;
  cp_sketch_invent(&trial->sketch, 0, 8, false, 1);
  cp_sketch_enter(&trial->sketch, 8, "B4:4 A4:0.25 B4 C5:1.5");
  cp_sketch_invent(&trial->sketch, 14, 24, false, 2);
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, 24);
  const double from_s = cp_passage_seconds(&passage, 8);
  const double to_s = cp_passage_seconds(&passage, 12);
  trial->take.notes[mark(trial, 8, B4, CP_NOTE_TRILL)].end_s = from_s + TRILL_NOTE_S;
  for (int i = 1; from_s + (i + 1) * TRILL_NOTE_S < to_s; ++i) {
    cp_trial_add_note(trial, from_s + i * TRILL_NOTE_S, TRILL_NOTE_S, B4 + i % 2);
  }
  hear(trial);
  cp_assert_stays(trial, from_s + 0.15, to_s - 0.05, 8, 12);
  for (int hop = 20; from_s + hop * 0.01 < to_s; ++hop) {
    assert_true(cp_trial_at(trial, from_s + hop * 0.01)->confidence > 0.5);
  }
  cp_assert_keeps_up(trial);
}

static void waits_out_a_fermata_that_wavers(void** state) {
  CpTrial* const trial = *state;
  static const double WAVER_S = 0.19;
  static const double HELD_ON_S = 1.6;
  cp_sketch_invent(&trial->sketch, 0, 8, false, 1);
  cp_sketch_enter(&trial->sketch, 8, "B4:2 A4:0.5 B4 G4 E4");
  cp_sketch_invent(&trial->sketch, 12, 20, false, 2);
  cp_trial_load(trial);
  const double from_s = cp_trial_play(trial, 0, 10).end_s - 1;
  cp_perform_rest(&trial->take, HELD_ON_S);
  const double to_s = cp_trial_play(trial, 10, 20).start_s;
  mark(trial, 8, B4, CP_NOTE_FERMATA);
  for (int i = 2; from_s + (i + 1) * WAVER_S < to_s; ++i) {
    cp_trial_add_note(trial, from_s + i * WAVER_S, WAVER_S, B4);
  }
  hear(trial);
  cp_assert_stays(trial, from_s + 0.2, to_s - 0.05, 8, 10);
  cp_assert_follows(trial, 1, 0.15);
}

/// Two strains of 16 quarters, the first of them repeated. The value is the rest between them.
static void compose_with_a_repeat(CpTrial* trial) {
  static const CpShortcut shortcut = {.from_quarter = 16, .to_quarter = 32};
  cp_trial_compose_form(trial, "AAB");
  trial->score->shortcuts = &shortcut;
  trial->score->n_shortcuts = 1;
  cp_trial_play(trial, 0, 16);
  cp_perform_rest(&trial->take, trial->value);
}

static void follows_at_once_when_a_repeat_is_left_out_after(void** state) {
  CpTrial* const trial = *state;
  compose_with_a_repeat(trial);
  const CpPassage passage = cp_trial_play(trial, 32, 48);
  hear(trial);
  cp_assert_stays(trial, passage.start_s + 0.07, passage.end_s, 32, 49);
  cp_assert_follows(trial, 1, 0.07);
}

static void takes_the_repeat_with_the_player_after(void** state) {
  CpTrial* const trial = *state;
  compose_with_a_repeat(trial);
  const CpPassage passage = cp_trial_play(trial, 16, 48);
  hear(trial);
  cp_assert_stays(trial, passage.start_s - 0.5, cp_passage_seconds(&passage, 31), 14, 32);
  cp_assert_follows(trial, 1, 0.07);
}

int main(int argc, char** argv) {
  device = cp_device_of_test(argc, argv);
  cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
  const struct CMUnitTest tests[] = {
      CP_TRIAL(an_ornament_lasts_as_long_as_its_note),
      CP_TRIAL(the_pedal_holds_notes_until_it_is_changed),
      CP_TRIAL(a_fermata_draws_out_the_last_note_under_it),
      CP_TRIAL(sits_out_a_written_trill_whose_notes_come_next),
      CP_TRIAL(waits_out_a_fermata_that_wavers),
      CP_TRIAL_WITH(follows_at_once_when_a_repeat_is_left_out_after, 0),
      CP_TRIAL_WITH(follows_at_once_when_a_repeat_is_left_out_after, 4),
      CP_TRIAL_WITH(takes_the_repeat_with_the_player_after, 0),
      CP_TRIAL_WITH(takes_the_repeat_with_the_player_after, 4),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
