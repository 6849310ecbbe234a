#include "tests/conduct/rehearsal.h"

#include "tests/support/engine.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
  HOP_FRAMES = CP_REHEARSAL_RATE / CP_HOPS_PER_S,
};

static const double HEARING_S = 0.02;
static const double PATIENCE_S = 1.0; // With an overdue note, before it is a pause

/// The latest note that has been heard, and the one after it.
static bool find_onset(const CpScore* score, const CpPassage* passage, double seconds,
                       double jitter_s, CpEstimate* estimate) {
  const double reached = cp_passage_quarter(passage, seconds - HEARING_S) + 1e-5;
  size_t next = 0;
  while (next < score->n_notes && score->notes[next].quarter <= reached &&
         score->notes[next].quarter < passage->to_quarter) {
    ++next;
  }
  if (seconds < passage->start_s + HEARING_S || next == 0) {
    return false;
  }
  CpRandom random = cp_random((unsigned)next);
  estimate->onset_quarter = score->notes[next - 1].quarter;
  estimate->next_quarter = next < score->n_notes ? score->notes[next].quarter : score->end_quarter;
  estimate->onset_age_s = seconds - cp_passage_seconds(passage, estimate->onset_quarter) +
                          jitter_s * cp_random_normal(&random);
  estimate->bpm = cp_passage_bpm(passage, estimate->onset_quarter);
  return true;
}

CpEstimate cp_ideal_estimate(const CpPerformance* performance, uint64_t frame, double jitter_s) {
  CpEstimate estimate = {.frame = frame, .state = CP_WAITING, .confidence = 1};
  for (size_t i = performance->n_passages; i-- > 0;) {
    if (find_onset(performance->score, &performance->passages[i], (double)frame / CP_REHEARSAL_RATE,
                   jitter_s, &estimate)) {
      const double due = estimate.onset_quarter + estimate.onset_age_s * estimate.bpm / 60;
      const double overdue_s = (due - estimate.next_quarter) * 60 / estimate.bpm;
      estimate.quarter = fmin(due, estimate.next_quarter - 0.01);
      estimate.state = overdue_s > PATIENCE_S ? CP_PAUSED : CP_FOLLOWING;
      break;
    }
  }
  return estimate;
}

typedef struct {
  const CpScore* score;
  CpReception* reception;
  bool rolling;
  int tick; ///< The next, as it has counted
  uint64_t frame;
} Receiver;

static void receive(Receiver* receiver, const CpClockEvent* event) {
  CpReception* const reception = receiver->reception;
  const double seconds = (double)event->frame / CP_REHEARSAL_RATE;
  assert_true(event->frame >= receiver->frame);
  receiver->frame = event->frame;
  const int status = event->n_midi ? event->midi[0] : 0;
  assert_int_equal(receiver->rolling, status == 0 || status == 0xF8 || status == 0xFC);

  cp_transcribe(reception->transport, event);
  if (status == 0xF8) {
    const double quarter = receiver->tick++ / 24.0 - receiver->score->bars[0].missing_quarters;
    CP_ASSERT_NEAR(event->quarter, quarter, 1e-9);
    assert_true(reception->n_ticks < CP_REHEARSAL_MAX_TICKS);
    reception->ticks[reception->n_ticks++] = (CpTick){seconds, quarter};
  } else if (status == 0xF2) {
    receiver->tick = 6 * cp_song_position(event);
  } else if (status == 0xFA || status == 0xFB) {
    receiver->rolling = true;
    receiver->tick = status == 0xFA ? 0 : receiver->tick;
  } else if (status == 0xFC) {
    receiver->rolling = false;
    reception->stop_s = seconds;
  }
}

static void check_phase(const Receiver* receiver, CpPhase phase) {
  assert_int_equal(phase.rolling, receiver->rolling);
  if (phase.rolling) { // It lies between the last tick and the next
    const double ticks = 24 * (phase.quarter + receiver->score->bars[0].missing_quarters);
    CP_ASSERT_NEAR(ticks, receiver->tick - 0.5, 0.5 + 1e-6);
  }
}

const CpReception* cp_rehearse(const CpPerformance* performance, CpRehearsal rehearsal) {
  static CpReception reception;
  memset(&reception, 0, sizeof reception);
  Receiver receiver = {.score = performance->score, .reception = &reception};
  const CpRepertoire repertoire = {&receiver.score, .count = 1};
  CpEngineOptions options =
      cp_test_options(rehearsal.sound ? CP_WORK_OFFLINE : CP_WORK_NONE, CP_REHEARSAL_RATE);
  options.smoothness = rehearsal.smoothness;
  CpEngine* const engine = cp_test_engine(&repertoire, options);
  CpSubscription* const clock = cp_test_subscribe(engine, CP_EVENT_CLOCK, 64);
  cp_test_set_lead(engine, rehearsal.lead_s);

  const uint64_t step = rehearsal.step_frames ? rehearsal.step_frames : HOP_FRAMES;
  const uint64_t end = (uint64_t)(performance->seconds * CP_HOPS_PER_S) * HOP_FRAMES;
  assert_true(!rehearsal.sound || end <= rehearsal.sound->n_frames);
  for (uint64_t frame = step; frame <= end; frame += step) {
    const CpBlock block = cp_test_process(
        engine, rehearsal.sound ? &rehearsal.sound->samples[frame - step] : NULL, step);
    for (const CpEvent* event = NULL; (event = cp_subscription_next(clock));) {
      assert_in_range(event->frame, frame - step, frame - 1);
      receive(&receiver, &event->clock);
      if (rehearsal.on_event) {
        rehearsal.on_event(rehearsal.context, &event->clock);
      }
    }
    check_phase(&receiver, block.phase);
    const double seconds = (double)frame / CP_REHEARSAL_RATE;
    if (!rehearsal.sound && frame % HOP_FRAMES == 0 &&
        (seconds <= rehearsal.deaf_s || seconds > rehearsal.hearing_s)) {
      CpEstimate estimate = cp_ideal_estimate(performance, frame, rehearsal.jitter_s);
      if (rehearsal.mishear) {
        rehearsal.mishear(&estimate);
      }
      cp_engine_hear(engine, &estimate);
    }
    if (rehearsal.finish_s > 0 && seconds >= rehearsal.finish_s) {
      cp_test_command(engine, CP_COMMAND_FINISH);
    }
  }
  cp_engine_free(engine);
  return &reception;
}

void cp_check_metronome(const CpReception* got, double bpm) {
  assert_true(got->n_ticks > 0 && got->ticks[got->n_ticks - 1].quarter > 4);
  for (size_t i = 1; i < got->n_ticks; ++i) {
    if (got->ticks[i].quarter > 4) {
      CP_ASSERT_NEAR(cp_reception_bpm(got, i) / bpm, 1, 0.005);
    }
  }
}

void cp_check_lateness(const CpPerformance* performance, const CpReception* got,
                       double from_quarter, double expected_s, double tolerance_s) {
  const CpPassage* const passage = &performance->passages[performance->n_passages - 1];
  const size_t n_checked =
      (size_t)lround(CP_TICKS_PER_QUARTER * (performance->score->end_quarter - from_quarter));
  assert_in_range(n_checked, 1, got->n_ticks);
  for (size_t i = got->n_ticks - n_checked; i < got->n_ticks; ++i) {
    CP_ASSERT_NEAR(got->ticks[i].seconds - cp_passage_seconds(passage, got->ticks[i].quarter),
                   expected_s, tolerance_s);
  }
}
