// String harmonics, which are written as where the fingers go and not as they sound.
#include "score/musicxml/reader.h"

#include <stdlib.h>

enum {
  MAX_STRINGS = 6,
  FIRST_GUITAR = 24, // General MIDI's programs
  HARP = 46,
  LAST_STRINGS = 51,
};

/// By how many semitones above its end a string is touched, the semitones that it then sounds
/// above.
static const uint8_t OVERTONES[] = {
    [3] = 31, [4] = 28, [5] = 24, [7] = 19, [9] = 28, [12] = 12, [16] = 28, [19] = 19, [24] = 24};

/// Open strings as they are written, from the first.
static const struct {
  int first_program, last_program;
  uint8_t pitches[MAX_STRINGS];
} TUNINGS[] = {
    {FIRST_GUITAR, 31, {76, 71, 67, 62, 57, 52}},
    {32, 37, {55, 50, 45, 40}}, // Bass guitar
    {40, 40, {76, 69, 62, 55}}, // Violin
    {41, 41, {69, 62, 55, 48}},
    {42, 42, {57, 50, 43, 36}},
    {43, 43, {55, 50, 45, 40}},
};

static int overtone_of(int semitones) {
  return semitones >= 0 && semitones < (int)sizeof OVERTONES ? OVERTONES[semitones] : 0;
}

static int written_pitch(const CpSheetItem* item) {
  return cp_pitch_of(item->note.degree, item->note.alter);
}

void cp_read_harmonic(CpReader* reader, const CpXml* element, CpSheetNote* note) {
  note->is_diamond = strcmp(cp_xml_text(cp_xml_child(element, "notehead")), "diamond") == 0;
  CP_XML_EACH(notations, element, "notations") {
    CP_XML_EACH(technical, notations, "technical") {
      const CpXml* harmonic = cp_xml_child(technical, "harmonic");
      note->is_touched |= cp_xml_child(harmonic, "touching-pitch") != NULL;
      note->is_sounding |= cp_xml_child(harmonic, "sounding-pitch") != NULL;
      // A harpist halves the string that is written.
      if (harmonic && !note->is_sounding &&
          reader->sheet->parts[reader->part - reader->parts].program == HARP) {
        note->overtone_semitones = OVERTONES[12];
        note->is_settled = true;
        cp_reader_remark(reader, CP_REMARK_HARMONICS);
      }
      note->string = (uint8_t)cp_number_or(cp_xml_text(cp_xml_child(technical, "string")), 1,
                                           MAX_STRINGS, note->string);
    }
  }
}

/// Touches an open string: the named one, or else that which gives the strongest harmonic.
static bool touch_open_string(int program, CpSheetItem* touched) {
  int best = 0;
  for (size_t i = 0; i < sizeof TUNINGS / sizeof *TUNINGS; ++i) {
    for (int k = 0; k < MAX_STRINGS && program >= TUNINGS[i].first_program &&
                    program <= TUNINGS[i].last_program;
         ++k) {
      const int distance = written_pitch(touched) - TUNINGS[i].pitches[k];
      const int overtone = TUNINGS[i].pitches[k] ? overtone_of(distance) : 0;
      if (overtone &&
          (touched->note.string ? touched->note.string == k + 1 : !best || overtone < best)) {
        best = overtone;
        touched->note.overtone_semitones = (uint8_t)(overtone - distance);
      }
    }
  }
  return best;
}

/// Of a diamond and the note below it, one is left. Tells whether they are a harmonic.
static bool touch_stopped_string(CpSheetItem* stopped, CpSheetItem* touched) {
  stopped->note.overtone_semitones =
      (uint8_t)overtone_of(written_pitch(touched) - written_pitch(stopped));
  touched->kind = stopped->note.overtone_semitones ? CP_ITEM_UNPLAYED : touched->kind;
  stopped->note.is_settled = stopped->note.overtone_semitones;
  return stopped->note.overtone_semitones;
}

/// The notes of a chord that may spell its lowest unsettled harmonic. Any may be NULL.
typedef struct {
  CpSheetItem *touched, *stopped, *highest;
} Fingers;

static Fingers find_fingers(const CpReader* reader, const CpSheetPart* part) {
  // Elsewhere a diamond may be a key that is pressed in silence, or a shape note.
  const bool has_strings = part->program
                               ? part->program >= FIRST_GUITAR && part->program <= LAST_STRINGS
                               : !part->has_staves;
  Fingers found = {0};
  for (size_t i = reader->chord.first_item; i < reader->sheet->n_items; ++i) {
    CpSheetItem* const item = &reader->sheet->items[i];
    if (!cp_item_is_note(item) || item->note.is_drum || item->note.is_tablature ||
        item->note.is_settled) {
      continue;
    }
    if (!found.highest || written_pitch(item) > written_pitch(found.highest)) {
      found.highest = item;
    }
    if (!item->note.is_sounding &&
        (item->note.is_touched || (item->note.is_diamond && has_strings))) {
      found.touched = found.touched && written_pitch(found.touched) < written_pitch(item)
                          ? found.touched
                          : item;
    } else if (!found.stopped || written_pitch(item) < written_pitch(found.stopped)) {
      found.stopped = item;
    }
  }
  return found;
}

/// Whether the pitch that sounds is written too.
static bool is_given(Fingers at) {
  const int stopped = at.stopped ? written_pitch(at.stopped) : 0;
  return at.stopped && at.highest != at.touched &&
         (at.highest->note.is_sounding ||
          written_pitch(at.highest) == stopped + overtone_of(written_pitch(at.touched) - stopped));
}

void cp_settle_harmonic(CpReader* reader) {
  const CpSheetPart* const part = &reader->sheet->parts[reader->part - reader->parts];
  for (int i = 0; i < MAX_STRINGS; ++i) {
    const Fingers at = find_fingers(reader, part);
    if (!at.touched) {
      return;
    }
    at.touched->note.is_settled = true;
    if (is_given(at)) {
      at.touched->kind = CP_ITEM_UNPLAYED;
      at.stopped->kind = at.stopped == at.highest ? at.stopped->kind : CP_ITEM_UNPLAYED;
    } else {
      const bool is_known = at.stopped ? touch_stopped_string(at.stopped, at.touched)
                                       : touch_open_string(part->program, at.touched);
      cp_reader_remark(reader, is_known ? CP_REMARK_HARMONICS : CP_REMARK_DIAMONDS);
    }
  }
}
