// Which of a sheet's parts become the score's, and on which channels.
#include "base/midi.h"
#include "score/musicxml/unroll.h"

enum {
  FREE = -1
};

/// A channel plays one program at a time, and files often state none, or the same for all parts.
/// The order of choice: the stated one if free, any free one, one with the same program.
static int choose_channel(const int* programs, int stated, int program, size_t index) {
  if (stated != CP_UNSTATED && stated != CP_MIDI_DRUMS && programs[stated] == FREE) {
    return stated;
  }
  const int wanted[] = {FREE, program};
  for (size_t i = 0; i < sizeof wanted / sizeof *wanted; ++i) {
    for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
      if (channel != CP_MIDI_DRUMS && programs[channel] == wanted[i]) {
        return channel;
      }
    }
  }
  const int in_turn = (int)(index % (CP_MIDI_CHANNELS - 1));
  return in_turn + (in_turn >= CP_MIDI_DRUMS);
}

CpStatus cp_add_parts(const CpSheet* sheet, CpPartIndices* indices, CpScoreBuilder* builder,
                      CpError* error) {
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    indices[i] = (CpPartIndices){{-1, -1}};
  }
  for (size_t i = sheet->n_items; i-- > 0;) { // Leaves the program of each one's first note
    const CpSheetItem* item = &sheet->items[i];
    if (cp_item_is_note(item)) {
      indices[item->part].parts[item->note.is_drum] = (uint8_t)item->note.program;
    }
  }
  int programs[CP_MIDI_CHANNELS];
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    programs[channel] = FREE;
  }
  CpStatus status = CP_OK;
  for (size_t i = 0; i < 2 * sheet->n_parts && status == CP_OK; ++i) {
    const bool is_drums = i >= sheet->n_parts;
    const CpSheetPart* written = &sheet->parts[i % sheet->n_parts];
    int* index = &indices[i % sheet->n_parts].parts[is_drums];
    if (*index >= 0) {
      CpPart part = {.program = *index, .channel = CP_MIDI_DRUMS, .is_drums = is_drums};
      if (!is_drums) {
        part.channel = choose_channel(programs, written->channel, part.program, i);
        programs[part.channel] = part.program;
      }
      *index = (int)builder->score.n_parts;
      status = cp_builder_add_part(builder, cp_raw_text(written->name), part, error);
    }
  }
  return status;
}
