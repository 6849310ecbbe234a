// Making and ending an engine. None of this is real-time safe.
#include "base/error.h"
#include "engine/state.h"
#include "follow/method.h"

#include <stdlib.h>
#include <sys/param.h>

// How far the worker may fall behind before audio is dropped. More rides out longer stalls, but
// then takes longer to get back to the present.
static const double BACKLOG_S = 0.5;

enum {
  MAX_BLOCK_FRAMES = 1 << 24,
  MAX_QUEUED_MIDI = 8192,
};

static CpStatus check_options(const CpRepertoire* repertoire, const CpEngineOptions* options,
                              CpError* error) {
  if (options->size != sizeof *options || options->work > CP_WORK_NONE) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the engine's options have a wrong size or work mode");
  }
  if (options->max_frames == 0 || options->max_frames > MAX_BLOCK_FRAMES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a block of %u frames is outside 1 to %d",
                   options->max_frames, MAX_BLOCK_FRAMES);
  }
  return repertoire->count ? CP_OK : CP_FAIL(error, CP_ERR_ARGUMENT, "there is no score to follow");
}

/// One that plays the other parts, or as a guide, the player's own.
static CpStatus add_accompanist(CpEngine* self, bool is_guide, CpAccompanist** accompanist,
                                CpError* error) {
  const CpRepertoire* const repertoire = self->repertoire;
  size_t n_parts = repertoire->scores[0]->n_parts;
  for (size_t i = 1; i < repertoire->count; ++i) {
    n_parts += repertoire->scores[i]->n_parts;
  }
  CpAccompaniment* const pieces = calloc(1, repertoire->count * sizeof *pieces + n_parts);
  if (!pieces) {
    return CP_OUT_OF_MEMORY(error);
  }
  bool* left_out = (bool*)(pieces + repertoire->count);
  for (size_t i = 0; i < repertoire->count; ++i) {
    pieces[i] = (CpAccompaniment){repertoire->scores[i], left_out};
    for (size_t part = 0; part < repertoire->scores[i]->n_parts; ++part) {
      *left_out++ = repertoire->followed[i][part] != is_guide;
    }
  }
  const CpAccompanistOptions options = {.transpose = self->options.follower.transpose};
  const CpStatus status =
      cp_accompanist_new(pieces, repertoire->count, &options, accompanist, error);
  free(pieces);
  if (status == CP_OK) {
    cp_accompanist_join(*accompanist, self->conductor);
  }
  return status;
}

static CpStatus add_accompaniment(CpEngine* self, CpError* error) {
  cp_conductor_accompany(self->conductor, self->repertoire->scores);
  const CpStatus status = add_accompanist(self, true, &self->guide, error);
  if (status != CP_OK) {
    return status;
  }
  cp_accompanist_guide(self->guide, false);
  return add_accompanist(self, false, &self->accompanist, error);
}

static CpStatus add_performers(CpEngine* self, CpError* error) {
  const CpRepertoire* const repertoire = self->repertoire;
  const CpEngineOptions* const options = &self->options;
  const int rate = options->follower.sample_rate;
  CpStatus status = cp_conductor_new_repertoire(cp_repertoire_solos(repertoire), repertoire->count,
                                                &(CpConductorOptions){rate, options->smoothness},
                                                &self->conductor, error);
  for (size_t i = 0; repertoire->rehearsals && i < repertoire->count && status == CP_OK; ++i) {
    status = cp_conductor_expect(self->conductor, i, repertoire->rehearsals[i], error);
  }
  if (status == CP_OK) {
    status = cp_engine_cues_init(self, error);
  }
  return status == CP_OK && repertoire->followed ? add_accompaniment(self, error) : status;
}

static bool add_queues(CpEngine* self) {
  bool has_memory = cp_queue_init(&self->commands, sizeof(CpCommand), CP_MAX_WAITING_COMMANDS);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    has_memory &= cp_ring_init(&self->outputs[i].messages, sizeof(CpMidiMessage), MAX_QUEUED_MIDI);
  }
  return has_memory;
}

static void run_worker(void* worker) {
  cp_worker_run(worker);
}

static CpStatus add_worker(CpEngine* self, CpError* error) {
  const CpEngineOptions* const options = &self->options;
  CpWorker* const worker = &self->worker;
  const CpStatus status = cp_failover_new(self->repertoire, options, &worker->failover, error);
  if (status != CP_OK) {
    return status;
  }
  self->device = cp_follower_device(cp_failover_follower(worker->failover));

  const bool is_offline = options->work == CP_WORK_OFFLINE;
  const size_t rate = (size_t)options->follower.sample_rate;
  const size_t backlog_frames =
      is_offline ? options->max_frames
                 : MAX((size_t)(BACKLOG_S * (double)rate), 2 * (size_t)options->max_frames);
  const size_t backlog_hops = backlog_frames * CP_HOPS_PER_S / rate + 1;
  worker->subscriptions = &self->subscriptions;
  const size_t most_hops = cp_failover_follower(worker->failover)->batch_hops; // Have findings
  worker->batch_hops = is_offline ? MIN(backlog_hops, most_hops) : 1;
  worker->on_hop = cp_engine_on_hop;
  worker->context = self;
  worker->place.quarter = options->follower.from_quarter;
  if (!cp_worker_init(worker, backlog_frames) ||
      !cp_ring_init(&self->estimates, sizeof(CpEvent), is_offline ? 1 : 2 * backlog_hops)) {
    return CP_OUT_OF_MEMORY(error);
  }
  return options->work == CP_WORK_THREAD
             ? cp_waking_thread_start(&self->thread, run_worker, worker, options->priority, error)
             : CP_OK;
}

CpStatus cp_engine_new(const CpRepertoire* repertoire, const CpEngineOptions* options,
                       CpEngine** engine, CpError* error) {
  *engine = NULL;
  CpStatus status = check_options(repertoire, options, error);
  if (status != CP_OK) {
    return status;
  }
  CpEngine* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->repertoire = repertoire;
  self->options = *options;
  self->findings = (CpFindings){sizeof self->findings, .part = -1};
  self->located_quarter = self->practice.located.quarter = options->follower.from_quarter;
  self->practice.tempo_scale =
      options->follower.bpm / cp_score_bpm(repertoire->scores[0], self->located_quarter);
  status = add_queues(self) ? CP_OK : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK && options->work != CP_WORK_NONE) {
    status = add_worker(self, error);
  }
  if (status == CP_OK) {
    status = add_performers(self, error);
  }
  if (status == CP_OK) {
    self->practice.own_tempo_scale = cp_conductor_own_tempo(self->conductor);
    self->sound.subscriptions = &self->subscriptions;
    status = cp_engine_sound_init(&self->sound, options, repertoire->scores[0], error);
  }
  if (status != CP_OK) {
    cp_engine_free(self);
    return status;
  }
  *engine = self;
  return CP_OK;
}

void cp_engine_stop(CpEngine* engine) {
  if (engine) {
    cp_waking_thread_stop(&engine->thread);
  }
}

void cp_engine_free(CpEngine* engine) {
  if (!engine) {
    return;
  }
  cp_engine_stop(engine);
  cp_worker_clear(&engine->worker);
  cp_subscriptions_clear(&engine->subscriptions);
  cp_queue_clear(&engine->commands);
  cp_ring_clear(&engine->estimates);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    cp_ring_clear(&engine->outputs[i].messages);
  }
  cp_engine_sound_clear(&engine->sound);
  cp_engine_cues_clear(engine);
  cp_accompanist_free(engine->guide);
  cp_accompanist_free(engine->accompanist);
  cp_conductor_free(engine->conductor);
  free(engine);
}

CpStatus cp_engine_work(CpEngine* engine, CpError* error) {
  if (engine->options.work != CP_WORK_HOST) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "this engine does not leave its work to the host");
  }
  cp_worker_run(&engine->worker);
  return cp_engine_status(engine, &(CpEngineStatus){.size = sizeof(CpEngineStatus)}, error);
}

CpFollower* cp_engine_follower(CpEngine* engine) {
  return engine->worker.failover ? cp_failover_follower(engine->worker.failover) : NULL;
}

CpStatus cp_engine_subscribe(CpEngine* engine, const CpSubscriptionOptions* options,
                             CpSubscription** subscription, CpError* error) {
  if (options->size != sizeof *options) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the subscription's options have a wrong size");
  }
  if (options->audio_s > 0 && (options->kinds & CP_EVENT_HOP) &&
      (options->kinds & CP_EVENT_SOUND)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the samples of hops and sound need a subscription each");
  }
  return cp_subscriptions_add(&engine->subscriptions, options, engine->options.follower.sample_rate,
                              subscription, error);
}
