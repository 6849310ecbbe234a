#include "cli/live/learning.h"

#include "cli/history/history.h"
#include "cli/live/status_line.h"
#include "io/scores/repertoire.h"
#include "io/takes/rehearsals_file.h"

enum {
  QUEUE_LENGTH = 10 * CP_HOPS_PER_S,
  HOPS_PER_SAVE = 3 * CP_HOPS_PER_S,
};

void cp_learning_recall(CpLearning* learning, CpRepertoire* repertoire) {
  CpError fault;
  if (cp_history_find(repertoire, &learning->history, &fault) != CP_OK) {
    cp_status_line_say("your timing will not be remembered: %s", fault.message);
  } else if (cp_rehearsals_file_load(learning->history.text, true, repertoire, &fault) != CP_OK) {
    cp_status_line_say("your timing will not be remembered until --forget: %s", fault.message);
    cp_repertoire_drop_rehearsals(repertoire);
  } else {
    learning->path = learning->history.text;
  }
}

CpStatus cp_learning_start(CpLearning* learning, const CpRepertoire* repertoire, CpEngine* engine,
                           int sample_rate, CpError* error) {
  if (!learning->path) {
    return CP_OK;
  }
  learning->sample_rate = sample_rate;
  const CpSubscriptionOptions hops = {sizeof hops, CP_EVENT_HOP, .capacity = QUEUE_LENGTH};
  const CpStatus status =
      cp_rehearsals_copy(repertoire->rehearsals[0], &learning->rehearsals, error);
  return status ? status : cp_engine_subscribe(engine, &hops, &learning->hops, error);
}

/// A run ends with the piece, or when the follower is told to wait for another.
static void hear(CpLearning* self) {
  for (const CpEvent* hop = NULL; self->hops && (hop = cp_subscription_next(self->hops));) {
    const CpState state = hop->estimate.state;
    if (self->is_in_run || state == CP_FOLLOWING) {
      cp_rehearsals_hear(self->rehearsals, &hop->estimate, (double)hop->frame / self->sample_rate);
      self->is_in_run = state != CP_WAITING && state != CP_FINISHED;
      self->n_notes += self->is_in_run ? 0 : cp_rehearsals_end_take(self->rehearsals);
    }
    self->n_unsaved_hops += self->n_unsaved_hops > 0 || state == CP_FOLLOWING;
  }
}

/// Writes the file as if the run ended here. `n_notes` is how many have then been timed.
static CpStatus save(const CpLearning* self, size_t* n_notes, CpError* error) {
  CpRehearsals* ended = NULL;
  CpStatus status = cp_rehearsals_copy(self->rehearsals, &ended, error);
  *n_notes = status ? 0 : self->n_notes + cp_rehearsals_end_take(ended);
  if (*n_notes > 0) {
    status = cp_rehearsals_file_save(self->path, ended, error);
  }
  cp_rehearsals_free(ended);
  return status;
}

void cp_learning_poll(CpLearning* learning) {
  hear(learning);
  CpError fault;
  if (learning->n_unsaved_hops >= HOPS_PER_SAVE) {
    learning->n_unsaved_hops = 0;
    if (save(learning, &(size_t){0}, &fault) != CP_OK && !learning->has_warned) {
      learning->has_warned = true;
      cp_status_line_say("your timing cannot be kept: %s", fault.message);
    }
  }
}

CpStatus cp_learning_finish(CpLearning* learning, CpError* error) {
  hear(learning);
  size_t n_notes = 0;
  const CpStatus status = learning->hops ? save(learning, &n_notes, error) : CP_OK;
  if (n_notes > 0 && status == CP_OK) {
    cp_status_line_say("your timing of %zu note%s is remembered; --history shows it%s", n_notes,
                       n_notes == 1 ? "" : "s",
                       learning->path == learning->history.text ? ", and --forget deletes it" : "");
  }
  cp_rehearsals_free(learning->rehearsals);
  *learning = (CpLearning){0};
  return status;
}
