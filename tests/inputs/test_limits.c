// Small files that claim or unroll to huge things are refused within a cap on memory.
#include "offline/exports/clicks.h"
#include "tests/inputs/files.h"
#include "tests/score/musicxml_text.h"

#include <sys/stat.h>

#define AGAIN(times) "<barline><repeat direction='backward' times='" #times "'/></barline>"

enum {
  CAP_MIB = 128,
  REPERTOIRE_CAP_MIB = 768,
};

/// On one thread, since each has a stack.
static CpRun run_within(int cap_mib, const char* arguments) {
  char wrapper[256];
#ifdef __SANITIZE_ADDRESS__ // It reserves terabytes, and keeps a cap of its own
  snprintf(wrapper, sizeof wrapper,
           "ASAN_OPTIONS=hard_rss_limit_mb=%d:quarantine_size_mb=1 OMP_NUM_THREADS=1", cap_mib);
#else
  snprintf(wrapper, sizeof wrapper, "ulimit -d %d; OMP_NUM_THREADS=1", cap_mib << 10);
#endif
  return cp_run_under(wrapper, arguments);
}

static void assert_refused(const char* arguments, const char* cause) {
  const CpRun run = run_within(CAP_MIB, arguments);
  CP_ASSERT_CONTAINS(run.err, "huge");
  CP_ASSERT_CONTAINS(run.err, cause);
  assert_int_equal(run.status, 1);
}

static void scores_that_unroll(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {ONE_BAR(NOTE(C, 1) AGAIN(2000000000)), "limit of 100000 bars"},
      {SOLO(TEN(BAR(1, FORWARD NOTE(C, 1))) TEN(BAR(2, NOTE(C, 1) AGAIN(9)))), "limit of 100000"},
      {ONE_BAR(NOTE(C, 12) TEN(CHORD(E, 12)) TEN(CHORD(G, 12)) AGAIN(90000)),
       "limit of 1000000 notes"},
      {ONE_BAR(NOTE(C, 1200) AGAIN(90000)), "limit of 500000 quarter notes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    cp_write_text("huge", cases[i][0]);
    assert_refused("score huge", cases[i][1]);
  }
  cp_write_spelled("huge", ONE_TRACK("00 90 3C 40 FF FF FF 7F 3C 00"));
  assert_refused("score huge", "limit of 500000 quarter notes");
  cp_write_text("huge", "200000 8000000 0 1 huge huge huge huge huge huge huge huge huge 0 0 0 0");
  assert_refused("score huge", "should hold");
}

static void a_folder_of_scores_that_unroll(void** state) {
  (void)state;
  static const char* const scores[] = {
      ONE_BAR(NOTE(C, 1) TEN(TEN("<sound damper-pedal='yes'/>")) AGAIN(19000)),
      ONE_BAR(DIRECTION(TAG(rehearsal, TEN(TEN("mar")))) NOTE(C, 1) AGAIN(90000)),
  };
  assert_int_equal(mkdir("set", S_IRWXU), 0);
  for (size_t kind = 0; kind < CP_COUNT(scores); ++kind) {
    for (int i = 0; i < 1000; ++i) {
      char path[32];
      snprintf(path, sizeof path, "set/%d.xml", i);
      cp_write_text(path, scores[kind]);
    }
    const CpRun run = run_within(REPERTOIRE_CAP_MIB, "replay set take.wav");
    CP_ASSERT_CONTAINS(run.err, "limit of 30000000 notes, bars and other items");
    assert_int_equal(run.status, 1);
  }
}

/// Each folder has two links to the next, so the last can be reached in 2^30 ways.
static void a_maze_of_links(void** state) {
  (void)state;
  for (int level = 0; level < 30; ++level) {
    const bool is_made = mkdir("a", S_IRWXU) == 0 && symlink("a", "b") == 0 && chdir("a") == 0;
    assert_true(is_made);
  }
  cp_write_spelled("tune.mid", ONE_TRACK(TWO_NOTES));
  assert_int_equal(chdir(TEN("../../../")), 0);
  const CpRun run = run_within(CAP_MIB, "replay a take.wav");
  CP_ASSERT_CONTAINS(run.err, "following 1 piece ");
}

static void files_that_are_too_large(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"score huge", "256 MiB"},
      {"replay --config huge", "not plain text"},
      {"replay --list huge --out results", "not plain text"},
      {"replay tune.mid take.wav --journal huge", "not plain text"},
      {"replay tune.mid take.wav --realtime --cues huge", "not plain text"},
  };
  cp_write_text("huge", "");
  assert_int_equal(truncate("huge", 1LL << 36), 0);
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_refused(cases[i][0], cases[i][1]);
  }
}

static void arrays_that_claim(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"93 'NUMPY' 01 00 39 00 '\"descr\":\"<f4\",\"fortran_order\":False,\"shape\":(99999,99999)'",
       "its header promises"},
      {"'binary' 20 0A 00 00 10 00 00 00 10 00", "cut short"},
      {"'binary' 20 0A FF FF FF 7F FF FF FF 7F", "the limit is 2^48"},
      {"'999999' 20 'cols' 20 '999999' 20 'rows' 0A '1'", "1 numbers follow"},
      // 32768 x 32768 pixels of 16-bit colour, as far as the start of the data
      {"89 'PNG' 0D 0A 1A 0A 00 00 00 0D 'IHDR' 00 00 80 00 00 00 80 00 10 02 00 00 00 1B 8E E8 6B"
       " 00 00 00 02 'IDAT' 78 01",
       "cut short"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    cp_write_spelled("huge", cases[i][0]);
    assert_refused("stats huge", cases[i][1]);
  }
}

/// Words of NAME=VALUE become cards.
static void put_fits_header(FILE* file, const char* cards) {
  char name[9];
  char value[32];
  for (int size = 0; sscanf(cards, " %8[^=]=%31s%n", name, value, &size) == 2; cards += size) {
    fprintf(file, *value == '\'' ? "%-8s= %-70s" : "%-8s= %20s%50s", name, value, "");
  }
  fprintf(file, "%-*s", 2880 - (int)(ftell(file) % 2880), "END");
}

static void a_packed_fits_image_that_claims(void** state) {
  (void)state;
  FILE* const file = fopen("huge", "we");
  assert_non_null(file);
  put_fits_header(file, "SIMPLE=T BITPIX=8 NAXIS=0 EXTEND=T");
  put_fits_header(file, "XTENSION='BINTABLE' BITPIX=8 NAXIS=2 NAXIS1=8 NAXIS2=1 PCOUNT=100 "
                        "GCOUNT=1 TFIELDS=1 TTYPE1='COMPRESSED_DATA' TFORM1='1PB' ZIMAGE=T "
                        "ZBITPIX=32 ZNAXIS=2 ZNAXIS1=30000 ZNAXIS2=30000 ZTILE1=30000 "
                        "ZTILE2=30000 ZCMPTYPE='GZIP_1'");
  fclose(file);
  assert_int_equal(truncate("huge", 3 * 2880L), 0);
  assert_refused("stats huge", "limit of 2048 a byte");
}

/// A quarter lasts a microsecond, so a click for each would pile 100,000 on one spot.
static void beats_without_number(void** state) {
  (void)state;
  cp_write_spelled("fast.mid", "'MThd' {00 00 00 01 00 01}" TRACK(
                                   "00 FF 51 03 00 00 01 00 90 3C 40 86 8D 20 3C 00"));
  CpScore* score = NULL;
  assert_int_equal(cp_score_load("fast.mid", &score, NULL), CP_OK);
  const CpRepertoire repertoire = {.scores = &(const CpScore*){score}, .count = 1};
  CpPlayedSpan span = {.end_quarter = score->end_quarter, .end_seconds = 0.1, .is_first = true};
  const CpTimeMap time_map = {.repertoire = &repertoire, .spans = &span, .count = 1};
  CpWholeFile file;
  assert_int_equal(cp_whole_file_open("clicks.wav", &file, NULL), CP_OK);
  const CpStatus status = cp_export_clicks(&file, &time_map, "take.wav", (CpOnProgress){0}, NULL);
  assert_int_equal(cp_whole_file_close(&file, status, NULL), CP_OK);
  cp_score_free(score);
  const double peak = strtod(strrchr(cp_run("stats clicks.wav").out, ',') + 1, NULL);
  CP_ASSERT_NEAR(peak, 0.03, 0.005);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scores_that_unroll),   cmocka_unit_test(a_folder_of_scores_that_unroll),
      cmocka_unit_test(a_maze_of_links),      cmocka_unit_test(files_that_are_too_large),
      cmocka_unit_test(arrays_that_claim),    cmocka_unit_test(a_packed_fits_image_that_claims),
      cmocka_unit_test(beats_without_number),
  };
  return cmocka_run_group_tests(tests, cp_enter_with_take, cp_scratch_leave);
}
