// One measure of one part: its cursor, and its divisions, meter, key and transposition.
#include "score/musicxml/reader.h"

#include <math.h>
#include <stdlib.h>

enum {
  MAX_METER_NUMBER = 1024,
  MAX_SEMITONES = 127,
};

/// Adds up a text such as "3+2", or gives 0.
static long sum_of(const char* text) {
  long sum = 0;
  for (char* at = (char*)text; *at; at += strspn(at, " +")) {
    const long term = strtol(at, &at, 10);
    if (term < 1 || term > MAX_METER_NUMBER) {
      return 0;
    }
    sum += term;
  }
  return sum;
}

/// A composite such as 2/4 + 3/8 is counted in a unit that fits all of it. Where parts or staves
/// differ, the first sets the meter.
static void read_time(CpReader* reader, const CpXml* time) {
  long beats = 0;
  long unit = 1;
  CP_XML_EACH(upper, time, "beats") {
    const long count = sum_of(upper->text);
    const long type = sum_of(cp_xml_text(cp_xml_find(upper, "beat-type")));
    long common = unit;
    while (type && common % type && common <= MAX_METER_NUMBER) {
      common += unit;
    }
    beats = type ? beats * (common / unit) + count * (common / type) : 0;
    unit = common;
    if (!count || !type || beats > MAX_METER_NUMBER || unit > MAX_METER_NUMBER) {
      cp_reader_fail(reader, upper, CP_ERR_FORMAT, "an impossible time signature");
      return;
    }
  }
  const bool is_compound = beats > 3 && beats % 3 == 0 && unit >= 8;
  reader->part->full_length = 4 * CP_QUARTER * beats / unit;
  reader->part->beat_quarters = beats ? (is_compound ? 12.0 : 4.0) / (double)unit : 1;
  CpMeasure* measure = cp_reader_measure(reader);
  measure->has_meter = true;
  if (!measure->beats) {
    measure->is_free = !beats;
    measure->beats = beats ? (int)beats : 4;
    measure->beat_type = beats ? (int)unit : 4;
  }
}

static void read_key(CpReader* reader, const CpXml* key, CpSheetItem item) {
  item.kind = CP_ITEM_KEY;
  cp_reader_measure(reader)->has_key = true;
  const double fifths = cp_number_or(cp_xml_text(cp_xml_child(key, "fifths")), -21, 21, 0);
  for (int step = 0; step < CP_STEPS; ++step) {
    const int rank = (2 * step + 1) % CP_STEPS; // In the order of sharps: F C G D A E B
    item.key[step] = (int8_t)ceil((fifths - rank) / CP_STEPS);
  }
  CP_XML_EACH(letter, key, "key-step") {
    const int step = cp_step_of(letter->text);
    if (step >= 0) {
      item.key[step] = cp_nearest_semitone(cp_number_or(cp_xml_text(letter->next), -3, 3, 0));
    }
  }
  cp_reader_add(reader, item);
}

static void read_transposition(CpReader* reader, const CpXml* transpose, CpSheetItem item) {
  double semitones =
      cp_reader_number(reader, transpose, "chromatic", -MAX_SEMITONES, MAX_SEMITONES);
  if (cp_xml_child(transpose, "octave-change")) {
    semitones += 12 * cp_reader_number(reader, transpose, "octave-change", -CP_OCTAVES, CP_OCTAVES);
  }
  const CpXml* doubled = cp_xml_child(transpose, "double");
  item.kind = CP_ITEM_TRANSPOSITION;
  item.transposition.semitones = (int)lround(semitones);
  item.transposition.doubling = !doubled ? 0 : cp_xml_says(doubled, "above", "yes") ? 12 : -12;
  cp_reader_add(reader, item);
}

static void read_divisions(CpReader* reader, const CpXml* attributes) {
  CpPartReader* const part = reader->part;
  if (cp_xml_child(attributes, "divisions")) {
    const double assumed = part->divisions;
    part->divisions = cp_reader_number(reader, attributes, "divisions", 0.001, INT_MAX);
    if (!part->has_divisions && part->lacked_divisions && part->divisions != assumed) {
      cp_reader_fail(
          reader, attributes, CP_ERR_FORMAT,
          "the first <divisions> comes after bars with notes, whose lengths are therefore unknown");
    }
    part->has_divisions = true;
  }
}

static void read_attributes(CpReader* reader, const CpXml* attributes) {
  read_divisions(reader, attributes);
  for (const CpXml* child = attributes->first_child; child; child = child->next) {
    const CpSheetItem item = {cp_ticks_of(reader->quarter),
                              .staff = cp_staff_or(cp_xml_get(child, "number"), 0)};
    if (cp_xml_is(child, "time")) {
      read_time(reader, child);
    } else if (cp_xml_is(child, "key")) {
      read_key(reader, child, item);
    } else if (cp_xml_is(child, "transpose")) {
      read_transposition(reader, child, item);
    } else if (cp_xml_is(child, "staves")) {
      reader->sheet->parts[reader->part - reader->parts].has_staves |=
          strcmp(child->text, "1") != 0;
    } else {
      cp_read_staff_style(reader, child);
    }
  }
}

static void measure_voice(CpReader* reader) {
  CpMeasure* const measure = cp_reader_measure(reader);
  const CpXmlVoice voice = reader->voice;
  measure->is_filled |=
      voice.seen_end && llabs(voice.seen_end - reader->part->full_length) <= CP_ROUNDING;
  cp_raise(&measure->voices_end, voice.has_notes ? voice.seen_end : 0);
  reader->part->lacked_divisions |= voice.has_notes && !reader->part->has_divisions;
  reader->voice = (CpXmlVoice){0};
}

void cp_read_measure(CpReader* reader, const CpXml* music) {
  const size_t first_item = reader->sheet->n_items;
  reader->quarter = reader->shown_note = 0;
  reader->chord = (CpXmlChord){.first_item = first_item};
  CP_XML_EACH(attributes, music, "attributes") { // Some programs put them after the first note
    if (!reader->part->has_divisions) {
      read_divisions(reader, attributes);
    }
  }
  for (const CpXml* child = music->first_child; child && !reader->status; child = child->next) {
    if (cp_xml_is(child, "note")) {
      cp_read_note(reader, child);
    } else if (cp_xml_is(child, "backup") || cp_xml_is(child, "forward")) {
      const double quarters = cp_reader_duration(reader, child);
      cp_reader_advance(reader, child, cp_xml_is(child, "backup") ? -quarters : quarters);
      cp_end_voice(reader);
      if (cp_xml_is(child, "backup")) {
        measure_voice(reader);
      }
    } else if (cp_xml_is(child, "direction") || cp_xml_is(child, "sound")) {
      cp_read_direction(reader, child);
    } else if (cp_xml_is(child, "attributes")) {
      read_attributes(reader, child);
    } else if (cp_xml_is(child, "barline")) {
      cp_read_barline(reader, child);
    }
  }
  cp_end_voice(reader);
  measure_voice(reader);
  cp_end_measure(reader, first_item);
}
