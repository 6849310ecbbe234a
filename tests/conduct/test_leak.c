// The closed loop through FluidSynth, with the accompaniment as loud in the microphone as the
// soloist.
#include "tests/conduct/recital.h"
#include "tests/support/testing.h"

// General MIDI programs
enum {
  PIANO = 0,
  VIOLIN = 40,
  CLARINET = 71,
  FLUTE = 73,
};

static const CpRecital RECITALS[] = {
    {CP_CHORDS, FLUTE, 201, {.delay_s = 0.02, .lead_s = 0.02}},
    {CP_ARPEGGIOS, VIOLIN, 202, {.delay_s = 0.15, .lead_s = 0.15}},
    {CP_BAND, CLARINET, 203, {.delay_s = 0.06, .lead_s = 0.06}},
    {CP_OCTAVES, PIANO, 204, {.delay_s = 0.03, .is_hall = true}},
};
static const size_t N_RECITALS = sizeof RECITALS / sizeof *RECITALS;

static CpReview review(CpRecital recital) {
  recital.room.device.kind = CP_DEVICE_CPU;
  const CpReview got = cp_recital(recital);
  print_message("median %.0f ms, %.0f%% within 300 ms, %.1f s past the pause, %d notes early\n",
                1000 * got.median_s, 100 * got.near_share, got.run_on_s, got.early_notes);
  return got;
}

static void follows_the_soloist_and_waits_for_them(void** state) {
  (void)state;
  for (size_t i = 0; i < N_RECITALS; ++i) {
    const CpReview got = review(RECITALS[i]);
    assert_true(got.median_s < 0.08);
    assert_true(got.near_share > 0.9);
    assert_true(got.run_on_s < 1.9); // Three beats, of the seven that the pause lasts
    assert_int_equal(got.early_notes, 0);
    assert_true(got.has_played_out);
  }
}

// So the test above is passed by the discount, and not by an easy piece.
static void follows_itself_unless_it_is_told_what_was_sent(void** state) {
  (void)state;
  int early_notes = 0;
  for (size_t i = 0; i < N_RECITALS && early_notes == 0; ++i) {
    CpRecital recital = RECITALS[i];
    recital.room.is_untold = true;
    early_notes = review(recital).early_notes;
  }
  assert_true(early_notes > 0);
}

static void loses_nothing_to_a_doubled_tune_that_it_cannot_hear(void** state) {
  (void)state;
  const CpReview got = review((CpRecital){CP_UNISON, FLUTE, 205, {.leak_db = -INFINITY}});
  assert_true(got.close_share > 0.8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(follows_the_soloist_and_waits_for_them),
      cmocka_unit_test(follows_itself_unless_it_is_told_what_was_sent),
      cmocka_unit_test(loses_nothing_to_a_doubled_tune_that_it_cannot_hear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
