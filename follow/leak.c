#include "follow/leak.h"

#include <math.h>

// A note is taken to sound in full for about 0.2 s after its end, which covers the synth's delay,
// and then to fade as in a hall.
static const float RELEASED = 2;
static const float FADE_PER_HOP = 0.965F;
static const float AUDIBLE = 0.1F;
static const float SILENT = 1e-3F;

static const CpKeys HOLDING_PEDALS = (CpKeys)5 << CP_SUSTAIN_PEDAL; // And sostenuto

static void take(CpLeak* leak) {
  const uint8_t* const midi = leak->waiting[leak->n_taken++ % CP_LEAK_MESSAGES].midi;
  const int channel = cp_midi_channel(midi);
  const int pitch = midi[1] - CP_EAR_LOWEST_PITCH;
  CpKeyboard* const keyboard = &leak->channels[channel];
  cp_keyboard_take(keyboard, midi);
  leak->held[channel] =
      keyboard->notes | (keyboard->pedals & HOLDING_PEDALS ? leak->held[channel] : 0);
  if (cp_midi_starts_note(midi)) {
    leak->sent.any_struck |= 1;
    if (channel != CP_MIDI_DRUMS && pitch >= 0 && pitch < CP_EAR_PITCHES) {
      leak->sent.struck[pitch] |= 1;
      leak->fading[pitch] = RELEASED;
    }
  }
}

void cp_leak_add(CpLeak* leak, const CpMidiMessage* message) {
  if (leak->n_added - leak->n_taken == CP_LEAK_MESSAGES) {
    take(leak);
  }
  leak->waiting[leak->n_added++ % CP_LEAK_MESSAGES] = *message;
}

const CpSent* cp_leak_hop(CpLeak* leak, uint64_t frame) {
  if (leak->n_added == 0) {
    return NULL;
  }
  leak->sent.any_struck <<= 1;
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    leak->sent.struck[pitch] <<= 1;
  }
  while (leak->n_taken < leak->n_added &&
         leak->waiting[leak->n_taken % CP_LEAK_MESSAGES].frame < frame) {
    take(leak);
  }
  leak->sent.is_audible = (uint32_t)leak->sent.any_struck != 0;
  CpKeys held = 0;
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    held |= channel == CP_MIDI_DRUMS ? 0 : leak->held[channel];
  }
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    const float faded = leak->fading[pitch] > SILENT ? leak->fading[pitch] * FADE_PER_HOP : 0;
    leak->fading[pitch] = held & cp_key(pitch + CP_EAR_LOWEST_PITCH) ? RELEASED : faded;
    leak->sent.sounding[pitch] = fminf(leak->fading[pitch], 1);
    leak->sent.is_audible |= leak->fading[pitch] > AUDIBLE;
  }
  return &leak->sent;
}
