// Which of a sheet's parts become the score's, and on which channels.
#include "base/midi.h"
#include "score/musicxml/unroll.h"

enum {
  MAX_PORTS = CP_MAX_PARTS / (CP_MIDI_CHANNELS - 1) + 1
};

/// A channel plays one program at a time, and files often state none, or the same for all parts. So
/// each part gets one of its own, on the first port with room: the stated one, if that is free.
/// `taken` has a bit for each channel of each port.
static void choose_channel(uint16_t* taken, int stated, CpPart* part) {
  const unsigned pitched = UINT16_MAX & ~(1U << CP_MIDI_DRUMS);
  while (taken[part->port] == pitched) {
    ++part->port;
  }
  const unsigned free = pitched & ~taken[part->port];
  part->channel = stated != CP_UNSTATED && free >> stated & 1 ? stated : __builtin_ctz(free);
  taken[part->port] |= (uint16_t)(1U << part->channel);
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
  uint16_t taken[MAX_PORTS] = {0};
  CpStatus status = CP_OK;
  for (size_t i = 0; i < 2 * sheet->n_parts && status == CP_OK; ++i) {
    const bool is_drums = i >= sheet->n_parts;
    const CpSheetPart* written = &sheet->parts[i % sheet->n_parts];
    int* index = &indices[i % sheet->n_parts].parts[is_drums];
    if (*index >= 0) {
      CpPart part = {.program = *index,
                     .channel = CP_MIDI_DRUMS,
                     .is_drums = is_drums,
                     .written_part = (uint16_t)(i % sheet->n_parts)};
      if (!is_drums) {
        choose_channel(taken, written->channel, &part);
      }
      *index = (int)builder->score.n_parts;
      status = cp_builder_add_part(builder, cp_raw_text(written->name), part, error);
    }
  }
  return status;
}
