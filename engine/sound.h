// The engine's audio output: the synthesiser and the backing, mixed into the host's buffers.
#ifndef COLLAPARTE_ENGINE_SOUND_H
#define COLLAPARTE_ENGINE_SOUND_H

#include "engine/midi_queue.h"
#include "engine/subscriptions.h"
#include "render/backing.h"
#include "render/synth.h"

/// Set `subscriptions`. Its `notes` are delayed as any MIDI output's are.
typedef struct {
  const CpSubscriptions* subscriptions;
  CpSynth* synth;           ///< May be NULL
  CpBackingPlayer* backing; ///< May be NULL
  CpMidiQueue notes;
  double sample_rate;

  // Written by any thread.
  _Atomic double volume_db;
  _Atomic double round_trip_s; ///< From the output, by way of the player, to the input

  // The audio thread's own.
  float* outputs[2];          ///< The block's
  uint64_t start, frame, end; ///< Of the block, and how far it is rendered
  float gain;
  uint64_t quiet_frame; ///< When the last sound had died away
} CpEngineSound;

/// Clear it even if this fails.
CpStatus cp_engine_sound_init(CpEngineSound* sound, const CpEngineOptions* options,
                              const CpScore* score, CpError* error);
void cp_engine_sound_clear(CpEngineSound* sound);

// The rest is real-time safe.

/// Takes the buffers of a block that begins at `frame`, and silences them.
void cp_engine_sound_begin(CpEngineSound* sound, const CpBlock* block, uint64_t frame);

/// Queues a message for the synthesiser. Frames must not fall.
void cp_engine_sound_play(CpEngineSound* sound, const CpMidiMessage* message);

/// Renders the block as far as `frame`, which is when the aim holds.
void cp_engine_sound_render(CpEngineSound* sound, uint64_t frame, CpBackingAim aim);

/// Whether nothing was to be heard in the last of what is rendered.
bool cp_engine_sound_is_quiet(const CpEngineSound* sound);

#endif
