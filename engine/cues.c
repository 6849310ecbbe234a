#include "engine/cues.h"

#include "base/error.h"
#include "engine/state.h"

#include <stdlib.h>

static CpStatus new_prompter(const CpEngine* self, const CpCue* cues, const uint16_t* states,
                             size_t n_cues, CpPrompter** prompter, CpError* error) {
  const CpStatus status = cp_prompter_new(self->repertoire->scores, self->repertoire->count,
                                          n_cues ? cues : &(CpCue){0}, n_cues,
                                          self->options.follower.sample_rate, prompter, error);
  if (status == CP_OK && states) {
    cp_prompter_set_states(*prompter, states);
  }
  return status;
}

CpStatus cp_engine_cues_init(CpEngine* engine, CpError* error) {
  const CpEngineOptions* const options = &engine->options;
  const CpStatus status = new_prompter(engine, options->cues, options->cue_states, options->n_cues,
                                       &engine->prompter, error);
  if (status == CP_OK) {
    cp_prompter_locate(engine->prompter, 0, options->follower.from_quarter);
  }
  return status;
}

static void free_parcels(CpPrompterParcel* parcel) {
  while (parcel) {
    CpPrompterParcel* const next = parcel->next;
    cp_prompter_free(parcel->prompter);
    free(parcel);
    parcel = next;
  }
}

void cp_engine_cues_clear(CpEngine* engine) {
  cp_prompter_free(engine->prompter);
  free_parcels(engine->new_prompter);
  free_parcels(engine->old_prompters);
}

CpStatus cp_engine_replace_cues(CpEngine* engine, const CpCue* cues, const uint16_t* states,
                                size_t n_cues, CpError* error) {
  CpPrompterParcel* const parcel = calloc(1, sizeof *parcel);
  const CpStatus status = parcel
                              ? new_prompter(engine, cues, states, n_cues, &parcel->prompter, error)
                              : CP_OUT_OF_MEMORY(error);
  free_parcels(status == CP_OK ? atomic_exchange(&engine->new_prompter, parcel) : parcel);
  free_parcels(atomic_exchange(&engine->old_prompters, NULL));
  return status;
}

void cp_engine_cues_hear(CpEngine* engine, const CpClockEvent* event) {
  CpPrompterParcel* const parcel =
      event->kind == CP_CLOCK_TICK ? atomic_exchange(&engine->new_prompter, NULL) : NULL;
  if (parcel) {
    CpPrompter* const old = engine->prompter;
    engine->prompter = parcel->prompter;
    cp_prompter_take_over(engine->prompter, old);
    *parcel = (CpPrompterParcel){old, engine->old_prompters};
    while (!atomic_compare_exchange_weak(&engine->old_prompters, &parcel->next, parcel)) {
    }
  }
  cp_prompter_limit(engine->prompter, cp_conductor_sure_quarter(engine->conductor));
  cp_prompter_hear(engine->prompter, event);
}
