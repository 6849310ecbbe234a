#include "follow/lattice/sent_notes.h"

#include <math.h>
#include <sys/param.h>

// A note is taken to sound in full for about 0.2 s after its end, which covers the synth's delay,
// and then to fade as in a hall.
static const float RELEASED = 2;
static const float FADE_PER_HOP = 0.965F;
static const float AUDIBLE = 0.1F;
static const float SILENT = 1e-3F;

static const CpKeys HOLDING_PEDALS = (CpKeys)5 << CP_SUSTAIN_PEDAL; // And sostenuto

static void take(CpSentNotes* sent_notes) {
  const uint8_t* const midi =
      sent_notes->waiting[sent_notes->n_taken++ % CP_MAX_SENT_MESSAGES].midi;
  const int channel = cp_midi_channel(midi);
  const int pitch = midi[1] - CP_NET_LOWEST_PITCH;
  CpKeyboard* const keyboard = &sent_notes->channels[channel];
  cp_keyboard_take(keyboard, midi);
  sent_notes->held[channel] =
      keyboard->notes | (keyboard->pedals & HOLDING_PEDALS ? sent_notes->held[channel] : 0);
  if (cp_midi_starts_note(midi)) {
    sent_notes->sent.any_struck |= 1;
    if (channel != CP_MIDI_DRUMS && pitch >= 0 && pitch < CP_NET_PITCHES) {
      sent_notes->sent.struck[pitch] |= 1;
      sent_notes->fading[pitch] = RELEASED;
    }
  }
}

void cp_sent_notes_add(CpSentNotes* sent_notes, const CpMidiMessage* message) {
  if (sent_notes->n_added - sent_notes->n_taken == CP_MAX_SENT_MESSAGES) {
    take(sent_notes);
  }
  CpMidiMessage* const kept = &sent_notes->waiting[sent_notes->n_added++ % CP_MAX_SENT_MESSAGES];
  *kept = *message;
  if (cp_midi_kind(kept->midi) == CP_MIDI_NOTE_ON || cp_midi_kind(kept->midi) == CP_MIDI_NOTE_OFF) {
    kept->midi[1] = (uint8_t)MIN(MAX(kept->midi[1] + sent_notes->semitones, 0), CP_MIDI_KEYS - 1);
  }
}

CpKeys cp_sent_notes_held(const CpSentNotes* sent_notes, bool with_pedals) {
  CpKeys held = 0;
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    const CpKeys own =
        with_pedals ? sent_notes->held[channel] : sent_notes->channels[channel].notes;
    held |= channel == CP_MIDI_DRUMS ? 0 : own;
  }
  return held;
}

const CpSent* cp_sent_notes_hop(CpSentNotes* sent_notes, uint64_t frame) {
  if (sent_notes->n_added == 0) {
    return NULL;
  }
  sent_notes->sent.any_struck <<= 1;
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    sent_notes->sent.struck[pitch] <<= 1;
  }
  while (sent_notes->n_taken < sent_notes->n_added &&
         sent_notes->waiting[sent_notes->n_taken % CP_MAX_SENT_MESSAGES].frame < frame) {
    take(sent_notes);
  }
  sent_notes->sent.is_audible = (uint32_t)sent_notes->sent.any_struck != 0;
  const CpKeys held = cp_sent_notes_held(sent_notes, true);
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    const float faded =
        sent_notes->fading[pitch] > SILENT ? sent_notes->fading[pitch] * FADE_PER_HOP : 0;
    sent_notes->fading[pitch] = held & cp_key(pitch + CP_NET_LOWEST_PITCH) ? RELEASED : faded;
    sent_notes->sent.sounding[pitch] = fminf(sent_notes->fading[pitch], 1);
    sent_notes->sent.is_audible |= sent_notes->fading[pitch] > AUDIBLE;
  }
  return &sent_notes->sent;
}
