// From the text of a cue file to cues.
#include "io/cues/sheet.h"
#include "tests/scratch.h"
#include "tests/support/random.h"

#include <lo/lo.h>

// A pickup; bar 1 twice; bar 2 in 6/8, split by a repeat sign.
static const CpBar BARS[] = {
    {0, 3, 0, 4, 4, 0}, {1, 0, 1, 4, 4, 1},  {5, 0, 1, 4, 4, 1},
    {9, 0, 2, 6, 8, 2}, {11, 2, 2, 6, 8, 3},
};
static const CpMarker MARKS[] = {{1, "A"}, {5, "A"}, {9, "12"}, {9, "Très lent"}};
static const CpScore SCORE = {.bars = BARS,
                              .n_bars = CP_COUNT(BARS),
                              .markers = MARKS,
                              .n_markers = CP_COUNT(MARKS),
                              .end_quarter = 12};
static const CpScore* scores[] = {&SCORE, &SCORE};
static const CpRepertoire ONE = {.scores = scores, .count = 1};
static char air[] = "air", jig[] = "a jig";
static const CpRepertoire TWO = {.scores = scores, .names = (char*[]){air, jig}, .count = 2};

static CpCueSheet sheet;
static CpError error;

static CpStatus load_bytes(const CpRepertoire* repertoire, const void* bytes, size_t size) {
  cp_scratch_write("show.cues", bytes, size);
  cp_cue_sheet_clear(&sheet);
  return cp_cue_sheet_load("show.cues", repertoire, &sheet, &error);
}

static CpStatus load(const CpRepertoire* repertoire, const char* text) {
  return load_bytes(repertoire, text, strlen(text));
}

static void describe_osc(FILE* out, const CpOscPacket* packet) {
  lo_message message = lo_message_deserialise((void*)packet->bytes, packet->size, NULL);
  assert_non_null(message);
  const char* const types = lo_message_get_types(message);
  fprintf(out, " %s", packet->bytes);
  for (size_t i = 0; types[i]; ++i) {
    const void* const argument = lo_message_get_argv(message)[i];
    fprintf(out, " %c", types[i]);
    if (types[i] == 's') {
      fputs(argument, out);
    } else if (types[i] == 'i' || types[i] == 'f') {
      fprintf(out, "%g", types[i] == 'i' ? *(const int*)argument : (double)*(const float*)argument);
    }
  }
  lo_message_free(message);
}

/// The cues from `first` on, each as "quarter[-early] message[+length];".
static const char* describe(size_t first) {
  static char text[1024];
  FILE* const out = fmemopen(text, sizeof text, "w");
  for (const CpCue* cue = &sheet.cues[first]; cue < sheet.cues + sheet.count; ++cue) {
    fprintf(out, "%g", cue->quarter);
    if (cue->early.quarters + cue->early.seconds > 0) {
      fprintf(out, "-%gq%gs", cue->early.quarters, cue->early.seconds);
    }
    for (size_t i = 0; i < cue->n_midi; ++i) {
      fprintf(out, i ? " %d" : " %X", cue->midi[i]);
    }
    if (cue->length.quarters + cue->length.seconds > 0) {
      fprintf(out, "+%gq%gs", cue->length.quarters, cue->length.seconds);
    }
    if (cue->data) {
      describe_osc(out, cue->data);
    }
    fputc(';', out);
  }
  fclose(out);
  return text;
}

static void marks_are_cues_with_no_file(void** state) {
  (void)state;
  assert_int_equal(cp_cue_sheet_load(NULL, &ONE, &sheet, &error), CP_OK);
  assert_string_equal(describe(0), "1 /collaparte/cue sA;5 /collaparte/cue sA;"
                                   "9 /collaparte/cue s12;9 /collaparte/cue sTrès lent;");
}

static void lines_mean_what_they_say(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"0 osc /a", "0 /a;"},
      {"0:4.5 /a # no keyword", "0.5 /a;"},
      {"1:2 osc /a", "2 /a;6 /a;"},
      {"1 pass 2 osc /a", "5 /a;"},
      {"1:2 verse 2 movement 1 osc /a", "6 /a;"},
      {"movement 1 osc /a", "0 /a;"},
      {"a osc /a", "1 /a;5 /a;"},
      {"A osc /a pass 1", "1 /a;"},
      {"\"12\" osc /a", "9 /a;"},
      {"“TRÈS LENT” osc /a", "9 /a;"},
      {"'Tre\u0300s lent' osc /a", "9 /a;"},
      {"2 osc /a", "9 /a;"},
      {"2:6 osc /a", "11.5 /a;"},
      {"End osc /a", "12 /a;"},
      {"0 osc /a -3 0.5 2. true FALSE \"4\" \"\"", "0 /a i-3 f0.5 f2 T F s4 s;"},
      {"0 osc /a \"# \\\"x\\\" \\\\\" 'it's'#c", "0 /a s# \"x\" \\ sit's;"},
      {"2 osc /a 1 early 2 beats", "9-2q0s /a i1;"},
      {"2:4 early 1 bar osc /a", "10.5-3q0s /a;"},
      {"2 osc /a early 250ms", "9-0q0.25s /a;"},
      {"0 note C4", "0 90 60 100+1q0s;"},
      {"2\tNOTE\u00A0f#3 Channel 16 length 3 beats velocity 1", "9 9F 54 1+1.5q0s;"},
      {"0 note Bb-1 length 2.5 s", "0 90 10 100+0q2.5s;"},
      {"0 cc 64 127 channel 10", "0 B9 64 127;"},
      {"0 program 128", "0 C0 127;"},
      {"\uFEFF# top\r\n\r\n 0 program 1\r2 program 2\n\n", "0 C0 0;9 C0 1;"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    if (load(&ONE, cases[i][0]) != CP_OK) {
      CP_FAIL_TEST("%s: %s", cases[i][0], error.message);
    }
    assert_string_equal(describe(CP_COUNT(MARKS)), cases[i][1]);
  }
  static const uint16_t wide[] = u"\uFEFF0 /a \"é\"\r\n";
  assert_int_equal(load_bytes(&ONE, wide, sizeof wide - 2), CP_OK);
  assert_string_equal(describe(CP_COUNT(MARKS)), "0 /a sé;");
}

static void mistakes_are_explained_with_their_line(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"# c\r\n\r\n3 osc /a", "show.cues:3: the score has no bar 3; its bars are 0 to 2"},
      {"B osc /a", "no mark \"B\"; it has \"A\", \"12\", \"Très lent\""},
      {"0:1 osc /a", "bar 0 has no beat 1; its beats are 4 to 4"},
      {"2:7 osc /a", "its beats are 1 to 6"},
      {"1 pass 3 osc /a", "no pass 3: the score comes here 2 times"},
      {"1.3 osc /a", "such as 12:3"},
      {"1:2,5 osc /a", "not '1:2,5'"},
      {"Très lent osc /a", "needs quotes"},
      {"1", "expected osc, note, cc or program"},
      {"1 osc a", "an OSC address"},
      {"1 osc /a red", "\"text\" in quotes, state, early or pass, not 'red'"},
      {"1 note C4 state", "only osc, cc or program can be a state"},
      {"1 osc /a 0,5", "not '0,5'"},
      {"1 osc /a 3000000000", "32-bit"},
      {"1 osc /a \"red", "quote is not closed"},
      {"1 osc /a \"\xE9\"", "not UTF-8"},
      {"1 osc /a early 2", "a time such as"},
      {"1 osc /a early -1 s", "from 0 to 600"},
      {"1 note H4", "a note such as"},
      {"1 note C4 channel 0", "a channel from 1 to 16, not '0'"},
      {"1 note C4 velocity 0", "from 1 to 127"},
      {"1 cc 7", "a value from 0 to 127 at the end"},
      {"1 cc 7 1 length 1 s", "not 'length'"},
      {"1 program 0", "from 1 to 128"},
      {"piece air", "needs a folder"},
      {"{\\rtf1 1 osc /a}", "not plain text"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_int_equal(load(&ONE, cases[i][0]), CP_ERR_FORMAT);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
}

static void a_repertoires_cues_name_their_piece(void** state) {
  (void)state;
  assert_int_equal(load(&TWO, "piece \"a jig\"\n0 /a\npiece air\n0 /b"), CP_OK);
  assert_int_equal(sheet.cues[sheet.count - 2].piece, 1);
  assert_int_equal(sheet.cues[sheet.count - 1].piece, 0);
  assert_int_equal(load(&TWO, "0 /a"), CP_ERR_FORMAT);
  CP_ASSERT_CONTAINS(error.message, "must come first; the pieces are 'air', 'a jig'");
  assert_int_equal(load(&TWO, "piece reel"), CP_ERR_FORMAT);
  CP_ASSERT_CONTAINS(error.message, "no such piece");
}

static void states_are_told_apart_by_address_controller_and_channel(void** state) {
  (void)state;
  assert_int_equal(load(&ONE, "0 osc /a 1 state\n0 osc /b state\n0 cc 7 1 state\n"
                              "0 cc 8 1 state\n0 cc 7 1 state channel 2\n0 program 8 state\n"
                              "0 program 8 channel 2 state\n0 osc /a 3\n"
                              "0 state osc /a \"x\"\n0 cc 7 99 state\n0 program 1 state\n"),
                   CP_OK);
  const uint16_t* const states = sheet.states + CP_COUNT(MARKS);
  char firsts[16] = ""; // For each cue, the first that shares its state
  for (size_t i = 0; i < sheet.count - CP_COUNT(MARKS); ++i) {
    for (firsts[i] = 'a'; states[firsts[i] - 'a'] != states[i]; ++firsts[i]) {
    }
  }
  assert_string_equal(firsts, "abcdefghacf");
  assert_int_equal(states[7], 0);
  assert_int_equal(sheet.states[0], 0);
}

static void limits_are_kept(void** state) {
  (void)state;
  static char text[CP_MAX_CUE_FILE_BYTES + 2];
  char* end = text;
  for (int i = 0; i < CP_MAX_CUE_LINES; ++i) {
    end = stpcpy(end, "1 /a\n");
  }
  assert_int_equal(load(&ONE, text), CP_OK);
  stpcpy(end, "1 /a");
  assert_int_equal(load(&ONE, text), CP_ERR_LIMIT);
  memset(text, 'a', 1001);
  assert_int_equal(load_bytes(&ONE, text, 1001), CP_ERR_LIMIT);
  memset(text, '\n', sizeof text - 1);
  assert_int_equal(load(&ONE, text), CP_ERR_LIMIT);
}

static void the_most_lines_find_their_places_among_the_most_marks(void** state) {
  (void)state;
  static CpBar bars[CP_MAX_BARS];
  static CpMarker marks[CP_MAX_MARKERS];
  static char names[CP_MAX_MARKERS / 10][16];
  static char text[CP_MAX_CUE_LINES * 24];
  char* end = text;
  for (int i = 0; i < CP_MAX_MARKERS; ++i) { // Each bar and mark comes ten times
    const int number = i % CP_MAX_CUE_LINES;
    snprintf(names[number], sizeof *names, "Été %d", number);
    bars[i] = (CpBar){i, 0, number, 1, 4, number};
    marks[i] = (CpMarker){i, names[number]};
    end += i == number ? sprintf(end, i % 2 ? "%d /a\n" : "'éTÉ %d' /a\n", i) : 0;
  }
  const CpScore score = {.bars = bars,
                         .n_bars = CP_MAX_BARS,
                         .markers = marks,
                         .n_markers = CP_MAX_MARKERS,
                         .end_quarter = CP_MAX_BARS};
  const CpRepertoire repertoire = {.scores = (const CpScore*[]){&score}, .count = 1};
  assert_int_equal(load(&repertoire, text), CP_OK);
  assert_int_equal(sheet.count, CP_MAX_CUES);
  for (int i = 0; i < CP_MAX_FILE_CUES; ++i) {
    const int expected = i / 10 + i % 10 * CP_MAX_CUE_LINES;
    CP_ASSERT_NEAR(sheet.cues[CP_MAX_MARKERS + i].quarter, expected, 0);
  }
  CpPrompter* prompter = NULL;
  assert_int_equal(
      cp_prompter_new(repertoire.scores, 1, sheet.cues, sheet.count, 48000, &prompter, NULL),
      CP_OK);
  cp_prompter_free(prompter);
}

/// Whatever is accepted must be good enough for the prompter.
static void damaged_files_are_read_or_refused(void** state) {
  (void)state;
  static const char sound[] = "1:2.5 pass 2 osc /a 1 0.5 \"x\" early 1.5 s # c\n"
                              "“Très lent” note F#3 velocity 9 length 2 beats channel 3\n";
  static const char signs[] = "\"'\\#:.-019e \n\xE2";
  CpRandom random = cp_random(1);
  int n_read = 0;
  for (int round = 0; round < 2000; ++round) {
    char text[sizeof sound];
    memcpy(text, sound, sizeof text);
    for (int i = cp_random_below(&random, 3); i >= 0; --i) {
      text[cp_random_below(&random, sizeof text - 1)] =
          signs[cp_random_below(&random, sizeof signs - 1)];
    }
    if (load(&ONE, text) != CP_OK) {
      CP_ASSERT_CONTAINS(error.message, "show.cues:");
      continue;
    }
    CpPrompter* prompter = NULL;
    assert_int_equal(cp_prompter_new(scores, 1, sheet.cues, sheet.count, 48000, &prompter, NULL),
                     CP_OK);
    cp_prompter_free(prompter);
    n_read += 1;
  }
  assert_in_range(n_read, 50, 1950);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(marks_are_cues_with_no_file),
      cmocka_unit_test(lines_mean_what_they_say),
      cmocka_unit_test(mistakes_are_explained_with_their_line),
      cmocka_unit_test(a_repertoires_cues_name_their_piece),
      cmocka_unit_test(states_are_told_apart_by_address_controller_and_channel),
      cmocka_unit_test(limits_are_kept),
      cmocka_unit_test(the_most_lines_find_their_places_among_the_most_marks),
      cmocka_unit_test(damaged_files_are_read_or_refused),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
