// <note>: pitches, rests, chords, grace notes, ties and slurs.
#include "score/musicxml/reader.h"

#include <stdlib.h>

enum {
  SNARE_DRUM = 38, // For an unpitched note whose instrument names no key
  MAX_ALTER = 12,
  MAX_APPOGGIATURA_ITEMS = 16,
};

static const int64_t GRACE_LENGTH = CP_QUARTER / 8;

static void end_chord(CpReader* reader) {
  const CpXmlChord* chord = &reader->chord;
  cp_settle_harmonic(reader);
  for (size_t i = chord->first_item; i < reader->sheet->n_items; ++i) {
    CpSheetItem* item = &reader->sheet->items[i];
    if (cp_item_is_note(item)) {
      item->note.signs |= chord->signs;
      item->note.touch |= chord->touch | (chord->tremolo_of ? CP_TOUCH_ALTERNATES : 0) |
                          (chord->tremolo_of == 2 ? CP_TOUCH_REVERSED : 0);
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
  reader->appoggiatura =
      (CpItemRange){reader->first_grace, reader->n_graces == 1 ? reader->sheet->n_items : 0};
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
  reader->appoggiatura.end = 0;
}

/// A grace note with no slash leans on a main note a step away if it is written with a third of
/// that one's value or more, but not all of it. Others are short, whatever their looks.
static void lean(CpReader* reader, CpSheetNote* note) {
  const CpItemRange graces = reader->appoggiatura;
  const int64_t length = reader->grace_length;
  if (note->tie_stops || length >= note->length || 3 * length < note->length ||
      graces.end > graces.first + MAX_APPOGGIATURA_ITEMS) {
    return;
  }
  for (size_t i = graces.first; i < graces.end; ++i) {
    CpSheetItem* const grace = &reader->sheet->items[i];
    if (cp_item_is_note(grace) && abs(grace->note.degree - note->degree) == 1) {
      grace->note.appoggiatura = note->appoggiatura = length;
      cp_reader_remark(reader, CP_REMARK_APPOGGIATURAS);
    }
  }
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
    const CpXml* roll = cp_xml_child(notations, "arpeggiate");
    note->signs |= roll ? CP_NOTE_ROLLED : 0;
    note->touch |= cp_xml_says(roll, "direction", "down") ? CP_TOUCH_REVERSED : 0;
    CpSheetItem line = {reader->chord.at, .kind = CP_ITEM_SLUR, .line.voice = note->voice};
    CP_XML_EACH(slur, notations, "slur") {
      cp_reader_line(reader, slur, line);
    }
    line.kind = CP_ITEM_TRILL_LINE;
    CP_XML_EACH(ornaments, notations, "ornaments") {
      cp_read_ornaments(ornaments, note, &reader->chord);
      CP_XML_EACH(wave, ornaments, "wavy-line") {
        cp_reader_line(reader, wave, line);
      }
    }
    CP_XML_EACH(articulations, notations, "articulations") {
      cp_read_articulations(reader, articulations);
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
  const CpXml* grace = cp_xml_child(element, "grace");
  if (grace) {
    const bool is_short =
        cp_xml_says(grace, "slash", "yes") || *cp_xml_get(grace, "steal-time-previous");
    reader->grace_length =
        is_short ? 0 : cp_ticks_of(cp_quarters_of_type(cp_xml_text(cp_xml_child(element, "type"))));
    if (!reader->n_graces) {
      reader->first_grace = reader->sheet->n_items;
    }
    reader->n_graces += !joins || !reader->n_graces;
    note->signs = CP_NOTE_GRACE;
    note->lead = reader->n_graces - 1;
    return;
  }
  if (!joins || reader->n_graces) {
    place_graces(reader);
  }
  const double quarters = cp_reader_duration(reader, element);
  note->length = cp_ticks_of(cp_sheet_quarters(reader->chord.at) + quarters) - reader->chord.at;
  if (!joins) {
    reader->part->last_lengths[note->voice] = note->length;
    cp_reader_advance(reader, element, quarters);
  }
}

/// Why a note is only shown, or CP_N_REMARKS if it sounds. Cue notes that are seen are settled once
/// the whole measure is known.
static CpRemark why_silent(const CpReader* reader, const CpXml* element, const CpSheetItem* item) {
  const CpStaffStyle* style = &reader->part->styles[item->staff - 1];
  const CpInstrument* instrument = reader->part->instruments;
  const bool is_drum = item->note.is_drum && instrument && instrument->drum_key != CP_UNSTATED;
  if (!is_drum && (strcmp(cp_xml_text(cp_xml_child(element, "notehead")), "slash") == 0 ||
                   (style->has_slashes && !(style->plain_voices >> item->note.voice & 1)))) {
    return CP_REMARK_SLASHES;
  }
  if (item->note.is_cue && (!reader->plays_cues || cp_xml_says(element, "print-object", "no"))) {
    return CP_REMARK_CUES;
  }
  if (cp_number_or(cp_xml_get(element, "dynamics"), 0, 0, 1) == 0) {
    return CP_REMARK_SILENT;
  }
  return style->is_second ? CP_REMARK_SECOND_STAFF : CP_N_REMARKS;
}

/// A rest, or a note that does not sound.
static void read_silence(CpReader* reader, const CpXml* element, const CpSheetItem* item,
                         CpRemark remark) {
  const CpXml* rest = cp_xml_child(element, "rest");
  if (item->note.signs & CP_NOTE_FERMATA) {
    cp_reader_add(reader, (CpSheetItem){item->at + item->note.length - 1, .kind = CP_ITEM_PAUSE});
  }
  if (rest && !item->note.is_cue && !cp_xml_says(element, "print-object", "no") &&
      (cp_xml_says(rest, "measure", "yes") || item->note.length >= reader->part->full_length)) {
    reader->resting_staves |= 1U << item->staff;
  }
  if (reader->part->styles[item->staff - 1].repeats_beats &&
      (rest || remark == CP_REMARK_SLASHES)) {
    cp_repeat_beats(reader, item);
  } else if (!rest && remark != CP_N_REMARKS) {
    cp_reader_remark(reader, remark);
  }
}

void cp_read_note(CpReader* reader, const CpXml* element) {
  const double voice = cp_number_or(cp_xml_text(cp_xml_child(element, "voice")), 0, INT_MAX, 1);
  const uint8_t staff = cp_staff_or(cp_xml_text(cp_xml_child(element, "staff")), 1);
  const CpXml* pitch = cp_xml_child(element, "pitch");
  CpSheetNote note = {
      .is_drum = pitch ? reader->part->styles[staff - 1].is_percussion
                       : cp_xml_child(element, "unpitched") != NULL,
      .is_cue = cp_xml_child(element, "cue"),
      .voice = (uint8_t)((int)voice % CP_VOICES),
      .upper_alter = CP_UNSTATED,
      .lower_alter = CP_UNSTATED,
      .velocity = cp_velocity_of(cp_xml_get(element, "dynamics")),
  };
  take_time(reader, element, &note);
  read_notations(reader, element, &note);
  CpSheetItem item = {
      .at = reader->chord.at,
      .passes = cp_passes_or(cp_xml_get(element, "time-only"), 0),
      .kind = note.tie_stops ? CP_ITEM_TIED_NOTE : CP_ITEM_NOTE,
      .staff = staff,
      .note = note,
  };
  const CpRemark remark = why_silent(reader, element, &item);
  if (remark != CP_N_REMARKS || !(pitch || note.is_drum)) {
    read_silence(reader, element, &item, remark);
    return;
  }
  if (!note.is_drum) {
    read_pitch(reader, pitch, &item.note);
    cp_read_harmonic(reader, element, &item.note);
    item.note.is_tablature = reader->part->styles[item.staff - 1].is_tablature;
    lean(reader, &item.note);
  }
  read_instrument(reader, element, &item.note);
  cp_reader_add(reader, item);
}
