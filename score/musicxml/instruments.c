// <midi-instrument>: programs, channels, drum keys, volume and pan. MusicXML counts them from 1.
#include "base/grow.h"
#include "base/midi.h"
#include "score/musicxml/reader.h"

#include <math.h>

enum {
  MAX_INSTRUMENTS = 256, // Of a part
  VOLUME = 7,
  PAN = 10,
};

CpInstrument* cp_reader_instrument(const CpReader* reader, const char* id) {
  for (size_t i = 0; i < reader->part->n_instruments; ++i) {
    if (strncmp(reader->part->instruments[i].id, id, CP_MAX_TEXT_BYTES) == 0) {
      return &reader->part->instruments[i];
    }
  }
  return NULL;
}

static CpInstrument* add_instrument(CpReader* reader, const CpXml* element) {
  CpPartReader* part = reader->part;
  if (part->n_instruments == MAX_INSTRUMENTS) {
    cp_reader_fail(reader, element, CP_ERR_LIMIT, "more than the limit of %d instruments in a part",
                   MAX_INSTRUMENTS);
    return NULL;
  }
  const CpInstrument instrument = {strdup(cp_xml_get(element, "id")), CP_UNSTATED, CP_UNSTATED};
  if (!instrument.id ||
      CP_APPEND(part->instruments, part->n_instruments, instrument, reader->error) != CP_OK) {
    free(instrument.id);
    reader->status = CP_OUT_OF_MEMORY(reader->error);
    return NULL;
  }
  return &part->instruments[part->n_instruments - 1];
}

static int index_of(const CpXml* element, const char* name, int count) {
  return (int)cp_number_or(cp_xml_text(cp_xml_child(element, name)), 1, count, CP_UNSTATED + 1) - 1;
}

static void add_controller(CpReader* reader, int64_t at, uint8_t controller, double share) {
  if (!isnan(share)) {
    cp_reader_add(reader,
                  (CpSheetItem){at, .kind = CP_ITEM_CONTROLLER,
                                .controller = {controller, (uint8_t)lround(share * INT8_MAX)}});
  }
}

static void read_mix(CpReader* reader, const CpXml* element, int64_t at) {
  const double percent = cp_number_or(cp_xml_text(cp_xml_child(element, "volume")), 0, 100, NAN);
  add_controller(reader, at, VOLUME, percent / 100);
  const double angle = cp_number_or(cp_xml_text(cp_xml_child(element, "pan")), -180, 180, NAN);
  const double in_front = fabs(angle) > 90 ? copysign(180, angle) - angle : angle;
  add_controller(reader, at, PAN, 0.5 + in_front / 180);
}

void cp_read_instruments(CpReader* reader, const CpXml* parent, int64_t at) {
  const bool is_change = cp_xml_is(parent, "sound");
  CP_XML_EACH(element, parent, "midi-instrument") {
    CpInstrument* instrument = cp_reader_instrument(reader, cp_xml_get(element, "id"));
    instrument = instrument ? instrument : add_instrument(reader, element);
    if (!instrument || reader->status != CP_OK) {
      return;
    }
    const int key = index_of(element, "midi-unpitched", INT8_MAX + 1);
    const int program = index_of(element, "midi-program", INT8_MAX + 1);
    instrument->drum_key = key == CP_UNSTATED ? instrument->drum_key : key;
    instrument->program = program == CP_UNSTATED ? instrument->program : program;
    const bool is_first = reader->part->n_instruments == 1;
    if (is_first && !is_change) {
      CpSheetPart* part = &reader->sheet->parts[reader->part - reader->parts];
      part->program = program == CP_UNSTATED ? 0 : program;
      part->channel = index_of(element, "midi-channel", CP_MIDI_CHANNELS);
    }
    if (is_change && program != CP_UNSTATED) {
      cp_reader_add(reader, (CpSheetItem){at, .kind = CP_ITEM_PROGRAM, .value = program});
    }
    if (is_first || is_change) {
      read_mix(reader, element, at);
    }
  }
}
