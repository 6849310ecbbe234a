// The program's help, exit statuses, `score` and `devices`.
#include "tests/cli/run.h"
#include "tests/score/midi_bytes.h"
#include "tests/scratch.h"

static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, HEADER(1, 3));
  cp_bytes_add(&bytes, TRACK("00 FF 03 04 'Duet' 00 FF 51 03 0F 42 40 00 FF 58 04 01 02 18 08 "
                             "60 FF 58 04 03 02 18 08 30 FF 06 06 1B '[2J%%s'"));
  cp_bytes_add(&bytes, TRACK("00 FF 03 05 'Flute' 00 C0 49" TWO_NOTES));
  cp_bytes_add(&bytes, TRACK("20 91 2E 40 84 20 2E 00"));
  cp_scratch_write("a duet.mid", bytes.data, bytes.size);
  free(bytes.data);
  return 0;
}

static const char* output_of(const char* arguments) {
  const CpRun run = cp_run(arguments);
  assert_string_equal(run.err, "");
  assert_int_equal(run.status, 0);
  return run.out;
}

static void help_and_version(void** state) {
  (void)state;
  CP_ASSERT_CONTAINS(output_of("--version"), "collaparte 0.");
  const char* help = output_of("--help");
  CP_ASSERT_CONTAINS(help, "replay SCORE AUDIO");
  CP_ASSERT_CONTAINS(help, "Examples:\n  collaparte rehearse");
  help = output_of("replay --help");
  CP_ASSERT_CONTAINS(help, "--tuning HZ");
  CP_ASSERT_CONTAINS(help, "Examples:\n  collaparte replay");
  assert_null(strstr(help, "--connect"));
  CP_ASSERT_CONTAINS(output_of("live -h"), "--connect PORT");
  CP_ASSERT_CONTAINS(output_of("help live"), "--connect PORT");
}

static void a_wrong_call_exits_with_2(void** state) {
  (void)state;
  cp_assert_fails("", 2, "Usage:");
  cp_assert_fails("conduct", 2, "'conduct' is not a command");
  cp_assert_fails("repaly", 2, "did you mean replay?");
  cp_assert_fails("score", 2, "See `collaparte score --help`");
}

static void other_failures_exit_with_1(void** state) {
  (void)state;
  cp_assert_fails("score absent.mid", 1, "collaparte: absent.mid: No such file");
  cp_assert_fails("score 'a duet.mid' >/dev/full", 1, "cannot write the output: No space left");
  cp_assert_fails("--help >&-", 1, "cannot write the output");
}

static void score_summarises(void** state) {
  (void)state;
  assert_string_equal(output_of("score 'a duet.mid'"), //
                      "Title    Duet\n"
                      "Length   6 quarters, 0:06 as written\n"
                      "Notes    3\n"
                      "Bars     0 to 2 (0 is a pickup)\n"
                      "Meter    3/4\n"
                      "Tempo    60 quarters a minute\n"
                      "Part 1   Flute: 2 notes, C4 to D4, program 74\n"
                      "Part 2   1 note, Bb2 to Bb2, program 1\n"
                      "Marker   bar 1, beat 1.5: [2J%s\n");
}

static void score_shows_a_repeated_mark_once(void** state) {
  (void)state;
  static const char text[] =
      "<score-partwise><part-list><score-part id='P'/></part-list><part id='P'><measure number='1'>"
      "<direction><direction-type><rehearsal>A</rehearsal></direction-type></direction>"
      "<note><pitch><step>C</step><octave>4</octave></pitch><duration>4</duration></note>"
      "<barline><repeat direction='backward'/></barline></measure></part></score-partwise>";
  cp_write_text("twice.xml", text);
  const char* const summary = output_of("score twice.xml");
  CP_ASSERT_CONTAINS(summary, "Bars     1, 1\n");
  assert_string_equal(strstr(summary, "Marker"), "Marker   bar 1, beat 1: A\n");
}

static void score_lists_notes(void** state) {
  (void)state;
  assert_string_equal(output_of("score --notes /dev/stdin <'a duet.mid'"),
                      "quarter,duration,pitch,part,bar\n"
                      "0.0000,1.0000,60,1,0\n"
                      "0.3333,5.6667,46,2,0\n"
                      "1.0000,1.0000,62,1,1\n");
}

static void a_doubtful_choice_of_parts_gets_a_hint(void** state) {
  (void)state;
  static const char* const hints[] = {"leaves no part", "press s"};
  static const struct {
    const char* options;
    int hint;
  } cases[] = {{"", -1},
               {"--follow 1 --follow 2 --accompany-to synth:in", 0},
               {"--follow 2 --accompany-to synth:in", 1},
               {"--follow 2 --accompany-to synth:in --count-in", -1},
               {"--follow 1 --accompany-to synth:in", -1}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    const CpRun run = cp_run_under("env JACK_DEFAULT_SERVER=collaparte-absent",
                                   cp_format("live 'a duet.mid' %s", cases[i].options));
    CP_ASSERT_CONTAINS(run.err, "no JACK server");
    for (int hint = 0; hint < 2; ++hint) {
      assert_int_equal(strstr(run.err, hints[hint]) != NULL, hint == cases[i].hint);
    }
  }
}

static void devices_lists_gpus_or_says_why_not(void** state) {
  (void)state;
  const CpRun run = cp_run("devices");
  assert_int_equal(run.status, 0);
  assert_memory_equal(run.out, "cpu\n", 4);
  assert_true((strstr(run.out, "gpu:0") == NULL) != (strstr(run.err, "no GPU: ") == NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(help_and_version),
      cmocka_unit_test(a_wrong_call_exits_with_2),
      cmocka_unit_test(other_failures_exit_with_1),
      cmocka_unit_test(score_summarises),
      cmocka_unit_test(score_shows_a_repeated_mark_once),
      cmocka_unit_test(score_lists_notes),
      cmocka_unit_test(a_doubtful_choice_of_parts_gets_a_hint),
      cmocka_unit_test(devices_lists_gpus_or_says_why_not),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
