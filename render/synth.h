// The synthesiser: MIDI messages in, a soundfont's instruments in a room out.
#ifndef COLLAPARTE_RENDER_SYNTH_H
#define COLLAPARTE_RENDER_SYNTH_H

#include "collaparte/sound.h"

#include <stdint.h>

typedef struct CpSynth CpSynth;

/// `cents` is the pitch of A above 440 Hz. Free the synthesiser even if it fails.
CpStatus cp_synth_new(const char* soundfont, int sample_rate, double cents, CpSynth** synth,
                      CpError* error);
void cp_synth_free(CpSynth* synth);

/// A channel message, which takes effect within 64 frames. Real-time safe.
void cp_synth_send(CpSynth* synth, const uint8_t* midi);

/// Writes frames of left and right. Real-time safe.
void cp_synth_render(CpSynth* synth, float* samples, size_t n_frames);

#endif
