// <note>: pitches, rests, chords, grace notes and ties.
#include "score/musicxml/reader.h"

enum {
  SNARE_DRUM = 38, // For an unpitched note whose instrument names no key
  MAX_ALTER = 12,
};

static const int64_t GRACE_LENGTH = CP_QUARTER / 8;

static void end_chord(CpReader* reader) {
  const CpXmlChord* chord = &reader->chord;
  for (size_t i = chord->first_item; i < reader->sheet->n_items; ++i) {
    CpSheetItem* item = &reader->sheet->items[i];
    if (cp_item_is_note(item)) {
      item->note.signs |= chord->signs;
      if (chord->n_strokes && !chord->tremolo_of && !(item->note.signs & CP_NOTE_GRACE)) {
        item->note.signs &= (uint8_t)~CP_NOTE_TREMOLO;
        item->note.n_strokes = chord->n_strokes;
      }
      item->note.lead += chord->tremolo_of == 2 ? item->note.length : 0;
      item->note.length *= chord->tremolo_of ? 2 : 1;
    }
  }
  reader->chord = (CpXmlChord){reader->sheet->n_items, .at = cp_ticks_of(reader->quarter)};
}

/// Fits the waiting grace notes into the second half of the note or rest before them. Until now,
/// each one's `lead` has been its rank.
static void place_graces(CpReader* reader) {
  for (size_t i = reader->first_grace; reader->n_graces && i < reader->sheet->n_items; ++i) {
    CpSheetNote* note = &reader->sheet->items[i].note;
    if (cp_item_is_note(&reader->sheet->items[i])) {
      const int64_t before = reader->part->last_lengths[note->voice];
      const int64_t share = (before ? before : CP_QUARTER) / 2 / reader->n_graces;
      note->length = share < GRACE_LENGTH ? share : GRACE_LENGTH;
      note->lead = (reader->n_graces - note->lead) * note->length;
    }
  }
  reader->n_graces = 0;
  reader->first_grace = reader->sheet->n_items;
}

void cp_end_voice(CpReader* reader) {
  end_chord(reader);
  place_graces(reader);
}

static void read_pitch(CpReader* reader, const CpXml* pitch, CpSheetNote* note) {
  const int step = cp_step_of(cp_xml_text(cp_xml_child(pitch, "step")));
  if (step < 0) {
    cp_reader_fail(reader, pitch, CP_ERR_FORMAT, "<pitch> needs a <step> from A to G");
  }
  const int octave = (int)cp_reader_number(reader, pitch, "octave", 0, CP_OCTAVES - 1);
  note->degree = (uint8_t)(octave * CP_STEPS + step);
  if (cp_xml_child(pitch, "alter")) {
    note->alter =
        cp_nearest_semitone(cp_reader_number(reader, pitch, "alter", -MAX_ALTER, MAX_ALTER));
  }
}

static void read_instrument(const CpReader* reader, const CpXml* element, CpSheetNote* note) {
  const CpXml* named = cp_xml_child(element, "instrument");
  const CpInstrument* instrument =
      named ? cp_reader_instrument(reader, cp_xml_get(named, "id")) : NULL;
  note->program = (int8_t)(instrument ? instrument->program : CP_UNSTATED);
  if (note->is_drum) {
    instrument = instrument ? instrument : reader->part->instruments;
    note->pitch = (uint8_t)(instrument && instrument->drum_key != CP_UNSTATED ? instrument->drum_key
                                                                              : SNARE_DRUM);
  }
}

static void read_ties(const CpXml* parent, const char* name, CpSheetNote* note) {
  CP_XML_EACH(tie, parent, name) {
    const CpPasses passes = cp_passes_or(cp_xml_get(tie, "time-only"), CP_ALL_PASSES);
    note->tie_starts |= cp_xml_says(tie, "type", "start") ? passes : 0;
    note->tie_stops |= cp_xml_says(tie, "type", "stop") ? passes : 0;
  }
}

static void read_notations(CpReader* reader, const CpXml* element, CpSheetNote* note) {
  read_ties(element, "tie", note);
  const bool has_ties = note->tie_starts || note->tie_stops;
  CP_XML_EACH(notations, element, "notations") {
    if (!has_ties) { // Some programs write only the tie that is seen, not the one that is heard
      read_ties(notations, "tied", note);
    }
    note->signs |= cp_xml_child(notations, "fermata") ? CP_NOTE_FERMATA : 0;
    note->signs |= cp_xml_child(notations, "arpeggiate") ? CP_NOTE_ROLLED : 0;
    CP_XML_EACH(ornaments, notations, "ornaments") {
      cp_read_ornaments(ornaments, note, &reader->chord);
    }
    CP_XML_EACH(dynamics, notations, "dynamics") {
      cp_read_dynamics(reader, dynamics, reader->chord.at);
    }
  }
  reader->chord.signs |= note->signs & (CP_NOTE_FERMATA | CP_NOTE_TREMOLO);
}

/// Gives a note its length, and moves on unless it is a grace note or joins a chord.
static void take_time(CpReader* reader, const CpXml* element, CpSheetNote* note) {
  const bool joins = cp_xml_child(element, "chord");
  if (!joins) {
    end_chord(reader);
  }
  if (cp_xml_child(element, "grace")) {
    if (!reader->n_graces) {
      reader->first_grace = reader->sheet->n_items;
    }
    reader->n_graces += !joins || !reader->n_graces;
    note->signs = CP_NOTE_GRACE;
    note->lead = reader->n_graces - 1;
    return;
  }
  place_graces(reader);
  const double quarters = cp_reader_duration(reader, element);
  note->length = cp_ticks_of(cp_sheet_quarters(reader->chord.at) + quarters) - reader->chord.at;
  if (!joins) {
    reader->part->last_lengths[note->voice] = note->length;
    cp_reader_advance(reader, element, quarters);
  }
}

void cp_read_note(CpReader* reader, const CpXml* element) {
  const double voice = cp_number_or(cp_xml_text(cp_xml_child(element, "voice")), 0, INT_MAX, 1);
  CpSheetNote note = {
      .is_drum = cp_xml_child(element, "unpitched"),
      .voice = (uint8_t)((int)voice % CP_VOICES),
      .upper_alter = CP_UNSTATED,
      .lower_alter = CP_UNSTATED,
      .velocity = cp_velocity_of(cp_xml_get(element, "dynamics")),
  };
  take_time(reader, element, &note);
  read_notations(reader, element, &note);
  const CpXml* pitch = cp_xml_child(element, "pitch");
  if (cp_xml_child(element, "cue") || !(pitch || note.is_drum)) {
    if (note.signs & CP_NOTE_FERMATA) {
      cp_reader_add(reader,
                    (CpSheetItem){reader->chord.at + note.length - 1, .kind = CP_ITEM_PAUSE});
    }
    return;
  }
  if (pitch) {
    read_pitch(reader, pitch, &note);
  }
  read_instrument(reader, element, &note);
  cp_reader_add(reader, (CpSheetItem){
                            .at = reader->chord.at,
                            .passes = cp_passes_or(cp_xml_get(element, "time-only"), 0),
                            .kind = note.tie_stops ? CP_ITEM_TIED_NOTE : CP_ITEM_NOTE,
                            .staff = cp_staff_or(cp_xml_text(cp_xml_child(element, "staff")), 1),
                            .note = note,
                        });
}
