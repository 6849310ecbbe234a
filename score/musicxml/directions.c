// <direction> and <sound>: tempo, swing, dynamics, pedals and rehearsal marks.
#include "base/error.h"
#include "score/musicxml/reader.h"
#include "score/text.h"

#include <math.h>
#include <stdlib.h>

enum {
  FORTE = 90, // MusicXML's own reference
  SOSTENUTO_PEDAL = 66,
  SOFT_PEDAL = 67,
};

/// The velocity of a mark's own notes, and of those after them; 0 leaves it as it was.
static const struct {
  const char* name;
  uint8_t accent, level;
} DYNAMICS[] = {
    {"pppppp", 0, 8},  {"ppppp", 0, 12}, {"pppp", 0, 16},   {"ppp", 0, 23},     {"pp", 0, 36},
    {"p", 0, 49},      {"mp", 0, 62},    {"mf", 0, 76},     {"f", 0, FORTE},    {"ff", 0, 104},
    {"fff", 0, 117},   {"ffff", 0, 127}, {"fffff", 0, 127}, {"ffffff", 0, 127}, {"sf", 104, 0},
    {"sfz", 104, 0},   {"fz", 104, 0},   {"rf", 104, 0},    {"rfz", 104, 0},    {"sffz", 117, 0},
    {"fp", FORTE, 49}, {"sfp", 104, 49}, {"sfzp", 104, 49}, {"sfpp", 104, 36},  {"pf", 49, FORTE},
};

uint8_t cp_velocity_of(const char* percentage) {
  return (uint8_t)fmin(round(cp_number_or(percentage, 0, INT_MAX, 0) * FORTE / 100), INT8_MAX);
}

bool cp_read_dynamics(CpReader* reader, const CpXml* dynamics, int64_t at) {
  bool is_accent = false;
  for (size_t i = 0; i < sizeof DYNAMICS / sizeof *DYNAMICS; ++i) {
    if (cp_xml_child(dynamics, DYNAMICS[i].name)) {
      cp_reader_add_value(reader, (CpSheetItem){.at = at}, CP_ITEM_ACCENT, DYNAMICS[i].accent);
      cp_reader_add_value(reader, (CpSheetItem){.at = at}, CP_ITEM_DYNAMIC, DYNAMICS[i].level);
      is_accent |= DYNAMICS[i].accent > 0;
    }
  }
  return is_accent;
}

/// The quarters in a <beat-unit> and the dots after it, or 0.
static double dotted_quarters(const CpXml* unit) {
  const double plain = cp_quarters_of_type(cp_xml_text(unit));
  double short_of_double = plain;
  for (; unit && cp_xml_is(unit->next, "beat-unit-dot"); unit = unit->next) {
    short_of_double /= 2;
  }
  return 2 * plain - short_of_double;
}

/// The first number in a text, with a decimal point or comma; or 0.
static double first_number(const char* text) {
  char digits[32];
  snprintf(digits, sizeof digits, "%s", text + strcspn(text, "0123456789"));
  char* const comma = strchr(digits, ',');
  if (comma) {
    *comma = '.';
  }
  return fmin(cp_text_to_number(digits, NULL), INT_MAX);
}

/// Either a unit and a number, such as "c. 60-66", or an old unit that lasts as long as a new one.
static void read_metronome(CpReader* reader, const CpXml* metronome, CpSheetItem item) {
  double sides[2] = {0};
  int side = -1;
  for (const CpXml* child = metronome->first_child; child; child = child->next) {
    if (cp_xml_is(child, "beat-unit") && side < 1) {
      sides[++side] = dotted_quarters(child);
    } else if (cp_xml_is(child, "beat-unit-tied") && side >= 0) {
      sides[side] += dotted_quarters(child->first_child);
    }
  }
  const double per_minute = first_number(cp_xml_text(cp_xml_child(metronome, "per-minute")));
  cp_reader_add_value(reader, item, CP_ITEM_METRONOME, per_minute * sides[0]);
  cp_reader_add_value(reader, item, CP_ITEM_TEMPO_RATIO, sides[0] > 0 ? sides[1] / sides[0] : 0);
}

static void add_pedal(CpReader* reader, CpSheetItem item, uint8_t pedal, double percent) {
  item.kind = CP_ITEM_CONTROLLER;
  if (pedal == CP_SUSTAIN_PEDAL) {
    reader->part->is_pedal_down = percent > 0;
  }
  item.controller[0] = pedal;
  item.controller[1] = (uint8_t)lround(percent * INT8_MAX / 100);
  cp_reader_add(reader, item);
}

/// A stop or change belongs to the sostenuto pedal if that was pressed under the same number.
static void read_pedal(CpReader* reader, const CpXml* mark, CpSheetItem item) {
  const int number = (int)cp_number_or(cp_xml_get(mark, "number"), 1, INT_MAX, 1);
  int* sostenuto = &reader->part->sostenuto_number;
  const bool starts = cp_xml_says(mark, "type", "start") || cp_xml_says(mark, "type", "resume");
  const bool stops = cp_xml_says(mark, "type", "stop");
  const bool changes = cp_xml_says(mark, "type", "change");
  const bool holds = cp_xml_says(mark, "type", "sostenuto");
  *sostenuto = holds ? number : *sostenuto;
  const uint8_t pedal = !starts && *sostenuto == number ? SOSTENUTO_PEDAL : CP_SUSTAIN_PEDAL;
  if (stops || changes || (starts && reader->part->is_pedal_down)) { // Ped. without * before it
    add_pedal(reader, item, pedal, 0);
  }
  if (starts || changes || holds) {
    add_pedal(reader, item, pedal, 100);
  }
  *sostenuto = stops && pedal == SOSTENUTO_PEDAL ? 0 : *sostenuto;
}

/// Tells whether the sound sets any pedal.
static bool read_sound_pedals(CpReader* reader, const CpXml* sound, CpSheetItem item) {
  static const char* const names[] = {"damper-pedal", "sostenuto-pedal", "soft-pedal"};
  static const uint8_t pedals[] = {CP_SUSTAIN_PEDAL, SOSTENUTO_PEDAL, SOFT_PEDAL};
  bool is_set = false;
  for (size_t i = 0; i < sizeof pedals; ++i) {
    const char* value = cp_xml_get(sound, names[i]);
    if (*value) {
      add_pedal(reader, item, pedals[i],
                cp_number_or(value, 0, 100, strcmp(value, "yes") ? 0 : 100));
      is_set = true;
    }
  }
  return is_set;
}

static void read_mark(CpReader* reader, const CpXml* rehearsal, CpSheetItem item) {
  item.kind = CP_ITEM_MARK;
  item.text = cp_text_new(cp_raw_text(rehearsal->text));
  if (!item.text) {
    reader->status = CP_OUT_OF_MEMORY(reader->error);
  }
  cp_reader_add(reader, item);
  if (reader->status != CP_OK) {
    free(item.text);
  }
}

static int64_t time_with(const CpReader* reader, const CpXml* offset) {
  const double most = CP_MAX_QUARTERS * reader->part->divisions;
  return cp_ticks_of(reader->quarter +
                     cp_number_or(cp_xml_text(offset), -most, most, 0) / reader->part->divisions);
}

/// A direction's offset moves only what is seen, unless it says otherwise.
static int64_t time_of(const CpReader* reader, const CpXml* direction, const CpXml* sound) {
  const CpXml* offset = cp_xml_child(sound, "offset");
  if (!offset && cp_xml_says(cp_xml_child(direction, "offset"), "sound", "yes")) {
    offset = cp_xml_child(direction, "offset");
  }
  return time_with(reader, offset);
}

static void read_sound_tempo(CpReader* reader, const CpXml* sound, CpSheetItem item) {
  const char* const text = cp_xml_get(sound, "tempo");
  cp_reader_add_value(reader, item, CP_ITEM_TEMPO, *text == '-' ? 0 : first_number(text));
  if (*text && !strpbrk(text, "0123456789")) {
    cp_reader_remark(reader, CP_REMARK_TEMPO_LOST);
  }
  const CpXml* const swing = cp_xml_child(sound, "swing");
  if (swing) {
    const double first = cp_number_or(cp_xml_text(cp_xml_child(swing, "first")), 1, INT_MAX, 1);
    const double second = cp_number_or(cp_xml_text(cp_xml_child(swing, "second")), 1, INT_MAX, 1);
    item.kind = CP_ITEM_SWING;
    item.swing.unit =
        CP_QUARTER / (strcmp(cp_xml_text(cp_xml_child(swing, "swing-type")), "16th") ? 2 : 4);
    item.swing.share = first / (first + second);
    cp_reader_add(reader, item);
  }
}

/// A text may come in pieces, one for each font. A rehearsal mark may be a heading too.
static void gather_text(const CpXml* direction, char* text, size_t room) {
  size_t length = 0;
  *text = '\0';
  CP_XML_EACH(type, direction, "direction-type") {
    for (const CpXml* child = type->first_child; child && length < room; child = child->next) {
      if (cp_xml_is(child, "words") || cp_xml_is(child, "symbol") ||
          cp_xml_is(child, "rehearsal")) {
        length += (size_t)snprintf(text + length, room - length, "%s ", child->text);
      }
    }
  }
}

/// A metronome mark's note may be a direction of its own, before its "= 40" or just after.
static void look_for_note(CpReader* reader, const CpXml* direction) {
  char text[CP_MAX_TEXT_BYTES];
  gather_text(direction, text, sizeof text);
  const CpXml* const mark = cp_xml_child(cp_xml_child(direction, "direction-type"), "metronome");
  const double note = mark    ? dotted_quarters(cp_xml_child(mark, "beat-unit"))
                      : *text ? cp_note_of_words(text)
                              : 0;
  reader->shown_note = note > 0 ? note : reader->shown_note;
}

/// Chord names that are typed as words, such as "D C G", tell of no jump.
static bool is_chords(const char* text) {
  int n_roots = 0;
  for (const char* at = text; (at = strpbrk(at, "ABCDEFG")); ++at) {
    ++n_roots;
  }
  return n_roots > 2 && !text[strspn(text, "ABCDEFG#b♯♭ madijsu0123456789/|,-()\n")];
}

/// A hairpin holds where it is seen.
static void read_wedge(CpReader* reader, const CpXml* wedge, CpSheetItem item) {
  item.at = time_with(reader, cp_xml_child(wedge->parent->parent, "offset"));
  item.kind = CP_ITEM_HAIRPIN;
  item.line.way = cp_xml_says(wedge, "type", "crescendo") ? 1 : -1;
  cp_reader_line(reader, wedge, item);
}

void cp_read_direction(CpReader* reader, const CpXml* element) {
  const CpXml* direction = cp_xml_is(element, "direction") ? element : NULL;
  const CpXml* sound = direction ? cp_xml_child(direction, "sound") : element;
  const CpSheetItem item = {time_of(reader, direction, sound),
                            .passes = cp_passes_or(cp_xml_get(sound, "time-only"), 0)};
  const bool has_pedal = read_sound_pedals(reader, sound, item);
  bool is_accent = false;
  CP_XML_EACH(type, direction, "direction-type") {
    for (const CpXml* child = type->first_child; child; child = child->next) {
      if (cp_xml_is(child, "dynamics")) {
        is_accent |= cp_read_dynamics(reader, child, item.at);
      } else if (cp_xml_is(child, "metronome")) {
        read_metronome(reader, child, item);
      } else if (cp_xml_is(child, "wedge")) {
        read_wedge(reader, child, item);
      } else if (cp_xml_is(child, "pedal") && !has_pedal) {
        read_pedal(reader, child, item);
      } else if (cp_xml_is(child, "rehearsal") && *child->text) {
        read_mark(reader, child, (CpSheetItem){.at = item.at});
      }
    }
  }
  cp_reader_add_value(reader, item, is_accent ? CP_ITEM_ACCENT : CP_ITEM_DYNAMIC,
                      cp_velocity_of(cp_xml_get(sound, "dynamics")));
  read_sound_tempo(reader, sound, item);
  cp_read_instruments(reader, sound, item.at);
  char text[CP_MAX_TEXT_BYTES];
  gather_text(direction, text, sizeof text);
  const CpPhrase phrase = *text && !is_chords(text) ? cp_phrase_of(text) : (CpPhrase){" "};
  look_for_note(reader, direction);
  if (!(reader->shown_note > 0)) {
    look_for_note(reader, element->next);
  }
  if (*text) {
    cp_read_words(reader, text, &phrase, sound, item);
  }
  cp_read_jumps(reader, direction, sound, &phrase);
}
