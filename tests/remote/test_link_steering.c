// The steering of a Link session, on a model of one, behind an engine and an ideal follower.
#include "remote/link/steering.h"
#include "tests/conduct/rehearsal.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

static struct {
  double time_s; ///< Of `state`
  CpLinkState state;
  int n_forced;
  double worst_s; ///< Off the clock, at a tick
  double shove_s; ///< When another peer moves the session by a beat; or 0
} session;

static CpLinkState read_state(void* peer, double time_s, double quantum) {
  (void)peer, (void)quantum;
  CpLinkState state = session.state;
  state.beat += (time_s - session.time_s) * state.bpm / 60;
  return state;
}

static void bend(void* peer, double time_s, double bpm) {
  session.state = read_state(peer, time_s, 0);
  session.state.bpm = bpm;
  session.time_s = time_s;
}

static void force(void* peer, double time_s, double quantum, CpLinkState state) {
  (void)peer;
  CP_ASSERT_NEAR(quantum, 3, 0);
  session.state = state;
  session.time_s = time_s;
  session.n_forced += 1;
}

static void on_event(void* steering, const CpClockEvent* clock) {
  const double time_s = (double)clock->frame / CP_REHEARSAL_RATE;
  if (session.shove_s > 0 && time_s > session.shove_s) {
    session.state.beat += 1;
    session.shove_s = 0;
  }
  cp_link_steer(steering, &(CpEvent){CP_EVENT_CLOCK, .time_s = time_s, .clock = *clock});
  if (clock->kind == CP_CLOCK_TICK) {
    const CpLinkState state = read_state(NULL, time_s, 3);
    assert_true(state.is_playing);
    const double off_s = fabs(remainder(state.beat - clock->quarter, 3)) * 60 / state.bpm;
    session.worst_s =
        clock->quarter < 30 && session.n_forced > 1 ? 0 : fmax(session.worst_s, off_s);
  }
}

/// A waltz with rubato, from the second beat of its second bar.
static void play(double shove_s) {
  CpSketch sketch = {.bpm = 120, .beats = 3};
  for (int i = 0; i < 48; ++i) {
    cp_sketch_note(&sketch, i, 1, 60 + i % 7);
  }
  const CpScore* score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform(&take, 4, 48, (CpPace){.bpm = 110, .rubato = 0.05});
  cp_perform_rest(&take, 2);
  static const CpLinkPlugin link = {.read = read_state, .bend = bend, .force = force};
  CpLinkSteering steering = {&link, NULL, &(CpRepertoire){&score, .count = 1},
                             .sample_rate = CP_REHEARSAL_RATE};
  session = (__typeof__(session)){.shove_s = shove_s};
  cp_rehearse(&take,
              (CpRehearsal){CP_DEFAULT_SMOOTHNESS, .on_event = on_event, .context = &steering});
  assert_false(session.state.is_playing);
  CP_ASSERT_NEAR(session.worst_s, 0, 0.001);
  cp_performance_clear(&take);
  cp_score_free((CpScore*)score);
  cp_sketch_clear(&sketch);
}

static void it_keeps_the_bars_phase_by_tempo_alone(void** state) {
  (void)state;
  play(0);
  assert_int_equal(session.n_forced, 2);
}

static void it_takes_back_a_session_that_was_moved(void** state) {
  (void)state;
  play(6);
  assert_int_equal(session.n_forced, 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_keeps_the_bars_phase_by_tempo_alone),
      cmocka_unit_test(it_takes_back_a_session_that_was_moved),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
