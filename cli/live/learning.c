#include "cli/live/learning.h"

#include "cli/live/status_line.h"
#include "io/takes/rehearsals_file.h"

enum {
  QUEUE_LENGTH = 10 * CP_HOPS_PER_S
};

CpStatus cp_learning_start(CpLearning* learning, CpEngine* engine, CpError* error) {
  const CpSubscriptionOptions hops = {sizeof hops, CP_EVENT_HOP, .capacity = QUEUE_LENGTH};
  return cp_engine_subscribe(engine, &hops, &learning->hops, error);
}

void cp_learning_poll(const CpLearning* learning) {
  for (const CpEvent* hop = NULL; learning->hops && (hop = cp_subscription_next(learning->hops));) {
    if (hop->estimate.piece == 0) {
      cp_rehearsals_hear(learning->rehearsals, &hop->estimate,
                         (double)hop->frame / learning->sample_rate);
    }
  }
}

CpStatus cp_learning_finish(const CpLearning* learning, const char* path, CpError* error) {
  cp_learning_poll(learning);
  const size_t n_notes = learning->hops ? cp_rehearsals_end_take(learning->rehearsals) : 0;
  const CpStatus status =
      n_notes > 0 ? cp_rehearsals_file_save(path, learning->rehearsals, error) : CP_OK;
  if (n_notes > 0 && status == CP_OK) {
    cp_status_line_say(
        "your timing of %zu note%s is remembered; --history shows it, and --forget deletes it",
        n_notes, n_notes == 1 ? "" : "s");
  }
  return status;
}
