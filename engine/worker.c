#include "engine/worker.h"

#include "follow/method.h"

#include <stdlib.h>

enum {
  MAX_COMMANDS = 8192,
  ROOM_FOR_USERS = 1024, // Notes cannot crowd their commands out
};

static size_t frames_of(const CpWorker* worker, size_t n_hops) {
  return cp_follower_frames(cp_failover_follower(worker->failover), n_hops);
}

bool cp_worker_init(CpWorker* worker, size_t backlog_frames) {
  worker->estimates = calloc(worker->batch_hops, sizeof *worker->estimates);
  return worker->estimates && cp_ring_init(&worker->commands, sizeof(CpCommand), MAX_COMMANDS) &&
         cp_capture_init(&worker->capture, backlog_frames,
                         frames_of(worker, worker->batch_hops + 1));
}

void cp_worker_clear(CpWorker* worker) {
  cp_failover_free(worker->failover);
  cp_capture_clear(&worker->capture);
  cp_ring_clear(&worker->commands);
  free(worker->estimates);
}

void cp_worker_add_command(CpWorker* worker, const CpCommand* command) {
  const bool is_note = command->kind == CP_COMMAND_DISCOUNT || command->kind == CP_COMMAND_PLAY;
  if (!is_note || cp_ring_space(&worker->commands) > ROOM_FOR_USERS) {
    cp_ring_write(&worker->commands, command, 1);
  }
}

static void tell(CpWorker* worker, const CpCommand* command) {
  if (worker->status == CP_OK) {
    worker->status = cp_failover_apply(worker->failover, command, &worker->error);
  }
}

static void apply(CpWorker* worker, const CpCommand* command) {
  CpEstimate* const place = &worker->place;
  tell(worker, command);
  if (command->kind == CP_COMMAND_LOCATE) {
    worker->n_located += 1;
    *place = (CpEstimate){.state = CP_WAITING, command->piece, command->quarter};
  } else if (command->kind == CP_COMMAND_START && command->bpm > 0 && place->state == CP_WAITING) {
    // The player will come in at the tempo that is counted.
    tell(worker, &(CpCommand){CP_COMMAND_LOCATE, command->frame, .piece = place->piece,
                              .quarter = place->quarter, .expected_bpm = command->bpm});
  }
  cp_subscriptions_publish(worker->subscriptions,
                           &(CpEvent){CP_EVENT_JOURNAL, command->frame, .command = *command});
}

/// Commands go by their frames and not by when they arrive, so that a replay can do the same.
static bool has_command_within(const CpWorker* worker, size_t n_hops) {
  const CpCommand* const next = cp_ring_peek(&worker->commands, 0);
  return next && next->frame < worker->capture.frame + frames_of(worker, n_hops);
}

/// Hears the hop that is gathered, and as many more as have come before the next command.
static void hear(CpWorker* worker) {
  CpCapture* const capture = &worker->capture;
  for (CpCommand command;
       has_command_within(worker, 1) && cp_ring_read(&worker->commands, &command, 1);) {
    apply(worker, &command);
  }
  size_t n_hops = 1;
  while (n_hops < worker->batch_hops && !has_command_within(worker, n_hops + 1) &&
         cp_capture_gather(capture, frames_of(worker, n_hops + 1))) {
    ++n_hops;
  }
  if (worker->status == CP_OK) {
    worker->status = cp_failover_hear(worker->failover, capture->gathered, n_hops,
                                      worker->estimates, &worker->error);
  }
  size_t n_heard = 0;
  for (size_t i = 0; i < n_hops && worker->status == CP_OK; ++i) {
    const CpEstimate* const estimate = &worker->estimates[i];
    CpEvent hop = {.kind = CP_EVENT_HOP,
                   .frame = estimate->frame,
                   .phase = cp_capture_phase(capture),
                   .samples = capture->gathered + n_heard,
                   .n_samples = estimate->frame - capture->frame - n_heard,
                   .findings = cp_follower_past_findings(cp_failover_follower(worker->failover),
                                                         n_hops - 1 - i),
                   .estimate = *estimate};
    n_heard += hop.n_samples;
    worker->place = *estimate;
    worker->on_hop(worker->context, &hop);
    cp_subscriptions_publish(worker->subscriptions, &hop);
  }
  cp_capture_consume(capture, n_heard);
}

/// Returns whether there was a gap.
static bool skip_gap(CpWorker* worker) {
  const uint64_t frame = worker->capture.frame;
  const uint64_t n_lost = cp_capture_skip_gap(&worker->capture);
  if (n_lost > 0) {
    apply(worker, &(CpCommand){CP_COMMAND_LOST, frame, .n_lost = n_lost});
    worker->n_lost_frames += n_lost;
  }
  return n_lost > 0;
}

void cp_worker_run(CpWorker* worker) {
  const bool is_interrupted = atomic_exchange(&worker->is_interrupted, false);
  while (worker->status == CP_OK) {
    if (cp_capture_gather(&worker->capture, frames_of(worker, 1))) {
      hear(worker);
    } else if (!skip_gap(worker)) {
      break;
    }
  }
  if (is_interrupted) {
    cp_subscriptions_publish(worker->subscriptions,
                             &(CpEvent){.kind = CP_EVENT_INTERRUPTION, worker->capture.frame});
  }
}
