// Playing that departs from the page: mistakes, ornaments and other tempi.
#include "tests/follow/trial.h"

/// Plays a piece, and returns how many notes that took.
static size_t play_piece(CpTrial* trial) {
  cp_trial_compose(trial, 32);
  cp_trial_play(trial, 0, 32);
  return trial->take.n_notes;
}

static void assert_followed(CpTrial* trial) {
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void follows_wrong_notes(void** state) {
  CpTrial* const trial = *state;
  const size_t n_notes = play_piece(trial);
  for (size_t i = 4; i < n_notes; i += 6) {
    trial->take.notes[i].pitch += i % 4 ? 1 : -2;
  }
  assert_followed(trial);
}

static void follows_missing_notes(void** state) {
  CpTrial* const trial = *state;
  const size_t n_notes = play_piece(trial);
  for (size_t i = 5; i < n_notes; i += 10) {
    trial->take.notes[i].loudness = 0;
  }
  cp_trial_hear(trial);
  cp_assert_keeps_up(trial);
}

static void follows_added_notes(void** state) {
  CpTrial* const trial = *state;
  const size_t n_notes = play_piece(trial);
  for (size_t i = 4; i < n_notes; i += 5) {
    const CpPlayedNote note = trial->take.notes[i];
    cp_trial_add_note(trial, note.start_s + 0.12, 0.15, note.pitch + 3);
  }
  assert_followed(trial);
}

static void follows_grace_notes(void** state) {
  CpTrial* const trial = *state;
  const size_t n_notes = play_piece(trial);
  for (size_t i = 3; i < n_notes; i += 4) {
    const CpPlayedNote note = trial->take.notes[i];
    cp_trial_add_note(trial, note.start_s - 0.07, 0.07, note.pitch + 2);
  }
  assert_followed(trial);
}

static void holds_through_a_trill_with_the_next_note(void** state) {
  CpTrial* const trial = *state;
  static const double TRILL_NOTE_S = 0.08;
  cp_sketch_invent(&trial->sketch, 0, 8, true, 1);
  cp_sketch_enter(&trial->sketch, 8, "G2+B4:4 C3+C5:2");
  cp_sketch_invent(&trial->sketch, 14, 24, true, 2);
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, 24);
  const double from_s = cp_passage_seconds(&passage, 8);
  const double to_s = cp_passage_seconds(&passage, 12);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    if (trial->score->notes[i].quarter == 8 && trial->score->notes[i].pitch == 71) {
      trial->take.notes[i].end_s = from_s + TRILL_NOTE_S;
    }
  }
  for (int i = 1; from_s + (i + 1) * TRILL_NOTE_S < to_s; ++i) {
    cp_trial_add_note(trial, from_s + i * TRILL_NOTE_S, TRILL_NOTE_S, 71 + i % 2);
  }
  cp_trial_hear(trial);
  cp_assert_stays(trial, from_s + 0.15, to_s - 0.3, 8, 12);
  cp_assert_keeps_up(trial);
}

static void follows_rolled_chords(void** state) {
  CpTrial* const trial = *state;
  trial->sketch.bpm = trial->pace.bpm = 80;
  const double end = cp_sketch_enter(&trial->sketch, 0,
                                     "C3+G3+E4+C5:2 F3+A3+F4+C5:1 G2+G3+D4+B4 A2+E3+C4+A4:2 "
                                     "D3+A3+F4+D5:1 G2+B3+F4+D5 C3+G3+E4+E5:2 F2+C4+A4+F5:1 "
                                     "G2+D4+B4+G5 C3+E4+G4+C5:2");
  cp_trial_load(trial);
  cp_trial_play(trial, 0, end);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].start_s += 0.04 * (double)(i % 4);
  }
  cp_trial_hear(trial);
  cp_assert_keeps_up(trial);
}

static void counts_repeated_notes(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "C4:1 G4:0.5 G4 G4 G4 G4 G4 G4:1 G4 G4:0.5 G4 G4 G4 E4:2");
  cp_trial_load(trial);
  cp_trial_run_through(trial);
}

static void assert_finds_the_tempo(CpTrial* trial) {
  play_piece(trial);
  cp_trial_hear(trial);
  cp_assert_keeps_up(trial);
  cp_assert_follows(trial, 0, 2);
  const double late_s = cp_passage_seconds(&trial->take.passages[0], 28);
  CP_ASSERT_NEAR(cp_trial_at(trial, late_s)->bpm, trial->pace.bpm, 0.15 * trial->pace.bpm);
}

static void plays_at_120_when_marked(void** state) {
  CpTrial* const trial = *state;
  trial->sketch.bpm = trial->value;
  assert_finds_the_tempo(trial);
}

static void plays_with_no_mark_at(void** state) {
  CpTrial* const trial = *state;
  trial->sketch.bpm = 0;
  trial->pace.bpm = trial->value;
  assert_finds_the_tempo(trial);
}

static void follows_a_change_of_tempo_to(void** state) {
  CpTrial* const trial = *state;
  trial->pace.end_bpm = trial->value;
  play_piece(trial);
  assert_followed(trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL(follows_wrong_notes),
      CP_TRIAL(follows_missing_notes),
      CP_TRIAL(follows_added_notes),
      CP_TRIAL(follows_grace_notes),
      CP_TRIAL(holds_through_a_trill_with_the_next_note),
      CP_TRIAL(follows_rolled_chords),
      CP_TRIAL(counts_repeated_notes),
      CP_TRIAL_WITH(plays_at_120_when_marked, 60),
      CP_TRIAL_WITH(plays_at_120_when_marked, 240),
      CP_TRIAL_WITH(plays_with_no_mark_at, 50),
      CP_TRIAL_WITH(plays_with_no_mark_at, 190),
      CP_TRIAL_WITH(follows_a_change_of_tempo_to, 60),
      CP_TRIAL_WITH(follows_a_change_of_tempo_to, 200),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
