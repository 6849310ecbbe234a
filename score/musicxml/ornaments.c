// <ornaments> and <articulations>: trills, mordents, turns, tremolos, dots, accents and breaths.
#include "score/musicxml/reader.h"

#include <math.h>

typedef struct {
  const char* name;
  int value;
} Entry;

static const Entry SIGNS[] = {
    {"trill-mark", CP_NOTE_TRILL},
    {"shake", CP_NOTE_TRILL},
    {"mordent", CP_NOTE_LOWER_MORDENT},
    {"inverted-mordent", CP_NOTE_UPPER_MORDENT},
    {"turn", CP_NOTE_TURN},
    {"inverted-turn", CP_NOTE_TURN},
    {"delayed-turn", CP_NOTE_TURN},
    {"delayed-inverted-turn", CP_NOTE_TURN},
    {"vertical-turn", CP_NOTE_TURN},
    {"inverted-vertical-turn", CP_NOTE_TURN},
    {"haydn", CP_NOTE_TURN},
    {"tremolo", CP_NOTE_TREMOLO},
    {NULL, 0},
};

static const Entry TOUCHES[] = {
    {"staccato", CP_TOUCH_STACCATO},
    {"staccatissimo", CP_TOUCH_STACCATISSIMO},
    {"spiccato", CP_TOUCH_STACCATISSIMO},
    {"tenuto", CP_TOUCH_TENUTO},
    {"detached-legato", CP_TOUCH_STACCATO | CP_TOUCH_TENUTO},
    {"accent", CP_TOUCH_ACCENT},
    {"strong-accent", CP_TOUCH_MARCATO},
    {"breath-mark", CP_TOUCH_BREATH},
    {"caesura", CP_TOUCH_BREATH},
    {"inverted-turn", CP_TOUCH_REVERSED},
    {"inverted-vertical-turn", CP_TOUCH_REVERSED},
    {"delayed-turn", CP_TOUCH_DELAYED},
    {"delayed-inverted-turn", CP_TOUCH_DELAYED | CP_TOUCH_REVERSED},
    {NULL, 0},
};

static const Entry ALTERS[] = {
    {"flat-flat", -2},   {"flat", -1},       {"natural-flat", -1},
    {"natural", 0},      {"sharp", 1},       {"natural-sharp", 1},
    {"double-sharp", 2}, {"sharp-sharp", 2}, {NULL, CP_UNSTATED},
};

static int look_up(const Entry* entry, const char* name) {
  while (entry->name && strcmp(entry->name, name) != 0) {
    ++entry;
  }
  return entry->value;
}

/// A turn has two neighbours: the lower one's accidental stands below it, or else comes second.
static void read_accidental(const CpXml* mark, int sign, CpSheetNote* note) {
  const bool is_second = note->upper_alter != CP_UNSTATED;
  const bool is_lower =
      sign == CP_NOTE_LOWER_MORDENT ||
      (sign == CP_NOTE_TURN && (is_second || cp_xml_says(mark, "placement", "below")));
  *(is_lower ? &note->lower_alter : &note->upper_alter) = (int8_t)look_up(ALTERS, mark->text);
}

/// Each mark on a stem halves the notes that it stands for, as a beam would. From 32nds on, it
/// means as fast as one can.
static uint8_t count_strokes(const CpXml* element, double n_marks, const CpSheetNote* note) {
  const CpXml* tuplet = cp_xml_child(element, "time-modification");
  const double written =
      cp_sheet_quarters(note->length) *
      cp_number_or(cp_xml_text(cp_xml_child(tuplet, "actual-notes")), 1, INT_MAX, 1) /
      cp_number_or(cp_xml_text(cp_xml_child(tuplet, "normal-notes")), 1, INT_MAX, 1);
  const double n_beams = fmax(-floor(log2(written * 1.1)), 0); // Forgives rounding, but not a dot
  const double count = n_beams + n_marks < 3 ? round(written * exp2(n_beams + n_marks)) : 0;
  return (uint8_t)(count <= UINT8_MAX ? count : 0);
}

void cp_read_ornaments(const CpXml* ornaments, CpSheetNote* note, CpXmlChord* chord) {
  int sign = 0;
  for (const CpXml* child = ornaments->first_child; child; child = child->next) {
    if (cp_xml_is(child, "accidental-mark")) {
      read_accidental(child, sign, note);
      continue;
    }
    const bool starts = cp_xml_says(child, "type", "start");
    sign = cp_xml_is(child, "wavy-line") && starts ? CP_NOTE_TRILL : look_up(SIGNS, child->name);
    const bool is_first_tremolo =
        sign == CP_NOTE_TREMOLO && !(note->signs & (CP_NOTE_GRACE | CP_NOTE_TREMOLO));
    note->signs |= (uint8_t)sign;
    note->touch |= (uint16_t)look_up(TOUCHES, child->name);
    if (is_first_tremolo) {
      chord->tremolo_of = starts ? 1 : cp_xml_says(child, "type", "stop") ? 2 : chord->tremolo_of;
      const double n_marks = cp_number_or(child->text, 1, INT_MAX, INFINITY);
      chord->n_strokes = count_strokes(ornaments->parent->parent, n_marks, note);
    }
  }
}

void cp_read_articulations(CpReader* reader, const CpXml* articulations) {
  for (const CpXml* child = articulations->first_child; child; child = child->next) {
    reader->chord.touch |= (uint16_t)look_up(TOUCHES, child->name);
    if (cp_xml_is(child, "caesura")) {
      cp_reader_add(reader, (CpSheetItem){cp_ticks_of(reader->quarter), .kind = CP_ITEM_DIRECTION,
                                          .direction.kind = CP_CAESURA});
    }
  }
}
