// A follower on trial: write a score, play it, let the follower hear it, and check what it said.
//
//     CpTrial* const trial = *state;
//     cp_trial_compose(trial, 32);
//     cp_trial_play(trial, 0, 16);
//     cp_trial_hear(trial);
//     cp_assert_enters(trial);
#ifndef COLLAPARTE_TESTS_FOLLOW_TRIAL_H
#define COLLAPARTE_TESTS_FOLLOW_TRIAL_H

#include "collaparte/follower.h"
#include "tests/harness.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

/// Tests may alter each part until the step that uses it.
typedef struct {
  double value;    ///< From CP_TRIAL_WITH()
  CpSketch sketch; ///< Marked 120, in 4/4
  CpScore* score;
  CpPace pace; ///< About 120, with rubato
  CpPerformance take;
  CpTone tone;
  double noise_db; ///< A quiet room's
  CpSound sound;
  CpFollowerOptions options;
  CpFollower* follower;
  size_t frame; ///< How much of the sound the follower has had
  CpEstimate* estimates;
  size_t n_estimates;
} CpTrial;

/// A test whose state is a new trial.
#define CP_TRIAL(test) cmocka_unit_test_setup_teardown(test, cp_trial_set_up, cp_trial_tear_down)

/// The same, named after `value`, a number that it finds in the trial.
#define CP_TRIAL_WITH(test, value)                                                                 \
  {                                                                                                \
#test "(" #value ")", test, cp_trial_set_up, cp_trial_tear_down, &(double) {                   \
      value                                                                                        \
    }                                                                                              \
  }

int cp_trial_set_up(void** state);
int cp_trial_tear_down(void** state);

// The steps, in order. Hearing records first, unless the test has done so to alter the sound.

/// Makes the sketch the score, and opens the performance with a second's rest.
void cp_trial_load(CpTrial* trial);
/// Loads a made-up tune with a bass.
void cp_trial_compose(CpTrial* trial, double n_quarters);
/// Loads a section of 16 quarters for each letter; the same letter makes the same music.
void cp_trial_compose_form(CpTrial* trial, const char* form);
/// Adds a passage at the trial's pace, and returns it.
CpPassage cp_trial_play(CpTrial* trial, double from_quarter, double to_quarter);
/// Adds a note that is not in the score.
void cp_trial_add_note(CpTrial* trial, double start_s, double length_s, int pitch);
/// Makes the sound, with half a second's rest at its end.
void cp_trial_record(CpTrial* trial);
/// Lets the follower hear the whole hops up to a time.
void cp_trial_hear_until(CpTrial* trial, double seconds);
/// Lets the follower hear all the rest.
void cp_trial_hear(CpTrial* trial);

/// Plays the whole score, and checks that the follower enters and follows.
void cp_trial_run_through(CpTrial* trial);

/// Starts the hearing again with a new follower, and returns the old one's estimates to be freed.
CpEstimate* cp_trial_rewind(CpTrial* trial);

/// The frame of the sound at a time.
size_t cp_trial_frame(const CpTrial* trial, double seconds);
/// The first estimate at or after a time, or else the last.
const CpEstimate* cp_trial_at(const CpTrial* trial, double seconds);
/// Whether an estimate is within `tolerance_s` of the player, in any passage.
bool cp_trial_is_near(const CpTrial* trial, const CpEstimate* estimate, double tolerance_s);

/// From `after_s` into a passage, 97% of hops are within 300 ms and 85% within 100 ms.
void cp_assert_follows(const CpTrial* trial, size_t passage, double after_s);
/// For playing with no exact beat: 90% of the first passage's hops are within 300 ms.
void cp_assert_keeps_up(const CpTrial* trial);
/// Every hop between two times has this state.
void cp_assert_state(const CpTrial* trial, double from_s, double to_s, CpState state);
/// Every hop between two times has the position at or after `lowest`, and short of `limit`.
void cp_assert_stays(const CpTrial* trial, double from_s, double to_s, double lowest, double limit);
/// The follower waits for the first passage, joins it within 150 ms, and follows it.
void cp_assert_enters(const CpTrial* trial);

#endif
