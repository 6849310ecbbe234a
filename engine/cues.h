// An engine's prompter, and the hand-over by which another replaces it while the engine runs.
#ifndef COLLAPARTE_ENGINE_CUES_H
#define COLLAPARTE_ENGINE_CUES_H

#include "collaparte/engine.h"

/// Carries a new prompter to the audio thread, and the old one back to be freed.
typedef struct CpPrompterParcel {
  CpPrompter* prompter;
  struct CpPrompterParcel* next;
} CpPrompterParcel;

/// Makes the prompter of the options' cues.
CpStatus cp_engine_cues_init(CpEngine* engine, CpError* error);
void cp_engine_cues_clear(CpEngine* engine);

/// Gives the prompter the conductor's next event, after taking any new one. Real-time safe.
void cp_engine_cues_hear(CpEngine* engine, const CpClockEvent* event);

#endif
