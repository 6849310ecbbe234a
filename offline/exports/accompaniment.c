#include "offline/exports/accompaniment.h"

#include <math.h>
#include <string.h>

enum {
  TICKS_PER_S = 2 * CP_MIDI_TICKS, // At the tempo that a file has if it names none
};

void cp_accompaniment_add(CpMidiFile* file, const CpMidiBuffer* block, uint64_t frame,
                          double sample_rate) {
  for (size_t i = 0; i < block->count; ++i) {
    const CpMidiMessage* const message = &block->messages[i];
    const double seconds = (double)(frame + message->frame) / sample_rate;
    CpMidiItem item = {.tick = llround(seconds * TICKS_PER_S), .keeps_order = true};
    memcpy(item.bytes, message->midi, message->n_midi);
    cp_midi_file_add(file, item);
  }
}

bool cp_accompaniment_write(CpMidiFile* file, FILE* stream) {
  cp_midi_file_add(file,
                   (CpMidiItem){.bytes = {CP_MIDI_META, CP_META_NAME}, .text = "Accompaniment"});
  return cp_midi_file_write(file, stream);
}
