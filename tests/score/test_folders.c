// Which of a folder's files become a repertoire.
#include "io/scores/repertoire.h"
#include "tests/score/midi_bytes.h"
#include "tests/score/musicxml_text.h"
#include "tests/scratch.h"

#include <sys/stat.h>

static int n_problems;

static void count_problem(const char* message) {
  CP_ASSERT_CONTAINS(message, "c.mxl");
  ++n_problems;
}

static void musicxml_that_can_be_read_stands_for_its_piece(void** state) {
  (void)state;
  static const char xml[] = ONE_BAR(NOTE(C, 12));
  CpBytes midi = {0};
  cp_bytes_add(&midi, ONE_TRACK(TWO_NOTES));
  assert_int_equal(mkdir("set", S_IRWXU), 0);
  cp_scratch_write("set/a.mid", midi.data, midi.size);
  cp_scratch_write("set/a.minor.mid", midi.data, midi.size);
  cp_write_text("set/a.xml", xml);
  cp_write_text("set/b.MusicXML", xml);
  cp_write_text("set/b.xml", xml);
  cp_scratch_write("set/c.mid", midi.data, midi.size);
  cp_write_text("set/c.mxl", "junk");
  free(midi.data);

  CpRepertoire repertoire;
  assert_int_equal(cp_repertoire_load((const char*[]){"set"}, 1, count_problem, &repertoire, NULL),
                   CP_OK);
  const char* const names[] = {"a.minor.mid", "a.xml", "b.MusicXML", "c.mid"};
  assert_int_equal(repertoire.count, CP_COUNT(names));
  for (size_t i = 0; i < CP_COUNT(names); ++i) {
    assert_string_equal(repertoire.names[i], names[i]);
  }
  assert_int_equal(n_problems, 1);
  cp_repertoire_clear(&repertoire);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(musicxml_that_can_be_read_stands_for_its_piece),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
