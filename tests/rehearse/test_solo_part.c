// The guess of a rehearsing musician's part.
#include "cli/rehearse/solo_part.h"
#include "tests/harness.h"

enum {
  PIANO = 0,
  VIOLIN = 40,
  N_PARTS = 3,
  N_QUARTERS = 40,
};

/// Each part has `n_voices` notes on each of the first `n_quarters`.
typedef struct {
  const char* name;
  int program, n_voices, n_quarters;
} Part;

static size_t guess(const Part given[N_PARTS]) {
  CpPart parts[N_PARTS];
  CpNote notes[N_PARTS * N_QUARTERS * 3];
  CpScore score = {.notes = notes, .parts = parts, .n_parts = N_PARTS};
  for (int quarter = 0; quarter < N_QUARTERS; ++quarter) {
    for (int i = 0; i < N_PARTS; ++i) {
      parts[i] = (CpPart){given[i].name, .program = given[i].program};
      for (int voice = 0; voice < given[i].n_voices && quarter < given[i].n_quarters; ++voice) {
        notes[score.n_notes++] = (CpNote){quarter, 1, 60 + voice, .part = i};
      }
    }
  }
  return cp_solo_part_guess(&score);
}

static void it_goes_by_name_instrument_and_line(void** state) {
  (void)state;
  const Part piano = {"Piano", PIANO, 3, N_QUARTERS};
  const Part violin = {"Violin", VIOLIN, 1, N_QUARTERS};
  assert_int_equal(guess((Part[]){piano, violin, violin}), 1);
  assert_int_equal(guess((Part[]){{"Violin", VIOLIN, 2, N_QUARTERS}, violin, piano}), 0);
  assert_int_equal(guess((Part[]){violin, violin, {"Violino SOLO", VIOLIN, 1, 20}}), 2);
  assert_int_equal(guess((Part[]){violin, {"Singstimme", PIANO, 1, 20}, piano}), 1);
  assert_int_equal(guess((Part[]){piano, piano, {"", PIANO, 1, 20}}), 2);
  assert_int_equal(guess((Part[]){{"Voice", VIOLIN, 1, 1}, {"", VIOLIN, 0, 0}, piano}), 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(it_goes_by_name_instrument_and_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
