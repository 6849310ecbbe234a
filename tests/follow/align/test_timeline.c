// From estimates to labels and a MIDI file. The estimates are made up, so the truth is exact.
#include "offline/exports/midi.h"
#include "offline/exports/text.h"
#include "tests/scratch.h"
#include "tests/support/sketch.h"

enum {
  MAX_PLAYED = 256
};

typedef struct {
  const CpScore* score;
  CpRepertoire repertoire;
  CpTimeMap time_map;
  double seconds;
  CpNote played[MAX_PLAYED]; // With seconds for quarters
  size_t n_played;
} Take;

static void begin(Take* take, const CpScore* score, double seconds) {
  *take = (Take){.score = score, .seconds = seconds};
  take->repertoire = (CpRepertoire){.scores = &take->score, .count = 1};
  take->time_map.repertoire = &take->repertoire;
}

static void tell(Take* take, CpState state, double quarter, double next, double bpm, double age_s) {
  const CpEstimate estimate = {.state = state,
                               .quarter = quarter,
                               .bpm = bpm,
                               .confidence = 1,
                               .onset_quarter = quarter,
                               .onset_age_s = age_s,
                               .next_quarter = next};
  assert_true(cp_time_map_add(&take->time_map, &estimate, take->seconds + age_s));
}

/// Plays from a note to a place, and then waits.
static void play(Take* take, double from, double until, double bpm, double pause_s) {
  const CpScore* const score = take->score;
  for (size_t i = cp_score_find_note(score, from); i < cp_score_find_note(score, until);) {
    const double quarter = score->notes[i].quarter;
    for (; i < score->n_notes && score->notes[i].quarter == quarter; ++i) {
      take->played[take->n_played] = score->notes[i];
      take->played[take->n_played++].quarter = take->seconds;
    }
    const double next = i < score->n_notes ? score->notes[i].quarter : score->end_quarter;
    tell(take, CP_FOLLOWING, quarter, next, bpm, 0.02);
    if (next >= until && pause_s > 0) {
      tell(take, CP_PAUSED, quarter, next, bpm, pause_s);
    }
    take->seconds += (next - quarter) * 60 / bpm;
  }
  take->seconds += pause_s;
}

static const char* labels_of(Take* take, void (*write)(FILE* stream, const CpTimeMap* time_map)) {
  static char text[4096];
  FILE* const stream = fmemopen(text, sizeof text, "w");
  write(stream, &take->time_map);
  fclose(stream);
  return text;
}

/// Reads the file back, and checks that its notes are those played, each at its time.
static CpScore* assert_midi_lines_up(Take* take) {
  cp_time_map_close(&take->time_map, take->seconds + 1);
  FILE* const stream = fopen("played.mid", "we");
  assert_true(cp_export_midi(stream, &take->time_map));
  fclose(stream);
  free(take->time_map.spans);
  CpScore* file = NULL;
  assert_int_equal(cp_score_load("played.mid", &file, NULL), CP_OK);
  assert_int_equal(file->n_notes, take->n_played);
  for (size_t i = 0; i < file->n_notes; ++i) {
    assert_int_equal(file->notes[i].pitch, take->played[i].pitch);
    CP_ASSERT_NEAR(cp_score_seconds(file, file->notes[i].quarter), take->played[i].quarter, 1e-4);
  }
  for (size_t i = 0; i < file->n_tempos; ++i) {
    assert_in_range((unsigned)file->tempos[i].bpm, 19, 960);
  }
  return file;
}

static CpScore* load_voice(const char* voice, int beats) {
  CpSketch sketch = {.bpm = 120, .beats = beats};
  cp_sketch_enter(&sketch, 0, voice);
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

static void labels_bars_and_beats_through_rests_pauses_and_jumps(void** state) {
  (void)state;
  CpScore* const score = load_voice("r:0.5 C4:1.5 D4:2 E4:4 F4:2", 2);
  Take take;
  begin(&take, score, 1.5);
  play(&take, 0, 4, 60, 10);
  play(&take, 4, 8, 120, 0);
  play(&take, 2, 4, 60, 0);
  cp_time_map_close(&take.time_map, 60);
  assert_string_equal(labels_of(&take, cp_export_bars), "1.000000\t1.000000\t1\n"
                                                        "3.000000\t3.000000\t2\n"
                                                        "15.000000\t15.000000\t3\n"
                                                        "16.000000\t16.000000\t4\n"
                                                        "17.000000\t17.000000\t2\n");
  CP_ASSERT_CONTAINS(labels_of(&take, cp_export_beats), "4.000000\t4.000000\t2:2\n"
                                                        "15.000000\t15.000000\t3:1\n"
                                                        "15.500000\t15.500000\t3:2\n");
  free(take.time_map.spans);
  cp_score_free(score);
}

static void forgets_an_onset_that_the_follower_takes_back(void** state) {
  (void)state;
  CpScore* const score = load_voice("C4:1 D4 E4 F4", 4);
  Take take;
  begin(&take, score, 1);
  play(&take, 0, 2, 120, 0);
  take.seconds -= 0.3;
  tell(&take, CP_FOLLOWING, 2, 3, 120, 0);
  tell(&take, CP_FOLLOWING, 1, 2, 120, 0.05);
  take.seconds += 0.3;
  play(&take, 2, 4, 120, 0);
  cp_score_free(assert_midi_lines_up(&take));
  cp_score_free(score);
}

static void midi_lines_up_through_pauses_and_jumps(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 100, .beats = 3};
  cp_sketch_enter(&sketch, 0,
                  "C4:0.5 D4 E4:0.25 F4 G4:1.5 A4:1 B4:0.25 C5 D5:0.5 E5:1 F5:3 G5:1 A5 B5");
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  Take take;
  begin(&take, score, 7.3);
  play(&take, 0, 4.25, 83, 95);
  play(&take, 4.25, 10, 150, 0);
  play(&take, 1.25, 5, 61, 2);
  play(&take, 9, 12, 200, 0);
  cp_score_free(assert_midi_lines_up(&take));
  cp_score_free(score);
}

static void midi_keeps_parts_settings_meters_and_marks(void** state) {
  (void)state;
  CpSketch sketch = {.title = "Étude", .bpm = 120, .beats = 3};
  cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, 73, 0);
  cp_sketch_enter(&sketch, 0, "C5:3 D5 E5 F5");
  sketch.channel = 4;
  cp_sketch_message(&sketch, 0, CP_MESSAGE_CONTROLLER, 7, 50);
  cp_sketch_message(&sketch, 1, CP_MESSAGE_CONTROLLER, 7, 60);
  cp_sketch_message(&sketch, 9, CP_MESSAGE_CONTROLLER, 7, 70);
  cp_sketch_enter(&sketch, 1, "C3:3 D3 E3 F3:2");
  sketch.channel = 9;
  cp_sketch_enter(&sketch, 0, "C2:3 C2 C2 C2");
  CpScore* const loaded = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  CpScore score = *loaded;
  score.markers = &(CpMarker){6, "Trio, \"più\""};
  score.n_markers = 1;
  Take take;
  begin(&take, &score, 2);
  play(&take, 3, 12, 120, 0);

  CpScore* const file = assert_midi_lines_up(&take);
  assert_string_equal(file->title, "Étude");
  assert_int_equal(file->n_parts, 3);
  assert_int_equal(file->parts[0].program, 73);
  assert_int_equal(file->parts[1].channel, 4);
  assert_int_equal(file->n_drum_notes, 3);
  assert_int_equal(file->n_markers, 1);
  assert_string_equal(file->markers->text, score.markers->text);
  CP_ASSERT_NEAR(cp_score_seconds(file, file->markers->quarter), 3.5, 1e-4);
  CP_ASSERT_NEAR(cp_score_place(file, file->markers->quarter).beat, 1, 0);
  assert_int_equal(cp_score_bar_at(file, file->markers->quarter)->beats, 3);
  char volumes[64] = "";
  for (const CpPartMessage* it = file->messages; it < file->messages + file->n_messages; ++it) {
    if (it->kind == CP_MESSAGE_CONTROLLER && it->data[0] == 7) {
      sprintf(strchr(volumes, '\0'), "%d at %.1f; ", it->data[1],
              cp_score_seconds(file, it->quarter));
    }
  }
  assert_string_equal(volumes, "60 at 2.0; 70 at 5.0; ");
  cp_score_free(file);
  cp_score_free(loaded);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(labels_bars_and_beats_through_rests_pauses_and_jumps),
      cmocka_unit_test(forgets_an_onset_that_the_follower_takes_back),
      cmocka_unit_test(midi_lines_up_through_pauses_and_jumps),
      cmocka_unit_test(midi_keeps_parts_settings_meters_and_marks),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
