// Repeats, endings, D.C., D.S., segno, coda and Fine, as items of a sheet.
#include "score/musicxml/reader.h"

#include <math.h>

enum {
  MAX_WORD_BYTES = 63,
  NO_SIGN = -1,
};

/// A hash, which is never 0.
static uint32_t label_of(const char* name) {
  uint32_t hash = 0;
  for (; *name; ++name) {
    hash = hash * 131 + (uint8_t)*name;
  }
  return hash << 1 | 1;
}

/// Jumps and Fine count at the end of their measure: programs anchor them anywhere in it.
static void add_sign(CpReader* reader, int kind, int64_t at, const char* name, CpPasses passes) {
  const bool is_within = kind == CP_ITEM_SEGNO || kind == CP_ITEM_FORWARD;
  const bool is_at_start = kind == CP_ITEM_CODA && at == 0;
  cp_reader_add(reader,
                (CpSheetItem){is_within || is_at_start ? at : CP_MEASURE_END, .passes = passes,
                              .kind = (uint8_t)kind, .label = label_of(name)});
}

void cp_read_barline(CpReader* reader, const CpXml* barline) {
  const int64_t cursor = cp_ticks_of(reader->quarter);
  const bool is_left = cp_xml_says(barline, "location", "left");
  const bool is_middle = cp_xml_says(barline, "location", "middle");
  const int64_t closes = is_left ? 0 : is_middle ? cursor : CP_MEASURE_END;
  // A bar line before any music that opens a passage is the left one, even if it does not say so.
  const int64_t opens = cursor || cp_xml_says(barline, "location", "right") ? closes : 0;

  const CpXml* repeat = cp_xml_child(barline, "repeat");
  if (cp_xml_says(repeat, "direction", "forward")) {
    cp_reader_add(reader, (CpSheetItem){opens, .kind = CP_ITEM_FORWARD});
  } else if (repeat) {
    const double times = cp_number_or(cp_xml_get(repeat, "times"), 0, INFINITY, 2);
    cp_reader_add(reader, (CpSheetItem){closes, .kind = CP_ITEM_BACKWARD,
                                        .repeat = {(int)fmin(fmax(times, 1), INT_MAX),
                                                   cp_xml_says(repeat, "after-jump", "yes")}});
  }
  const CpXml* ending = cp_xml_child(barline, "ending");
  if (cp_xml_says(ending, "type", "start")) {
    const CpPasses passes =
        cp_passes_or(cp_xml_get(ending, "number"), cp_passes_or(ending->text, 0));
    cp_reader_add(reader,
                  (CpSheetItem){is_middle ? cursor : 0, .passes = passes, .kind = CP_ITEM_ENDING});
  } else if (ending) {
    cp_reader_add(reader, (CpSheetItem){closes, .kind = CP_ITEM_ENDING_STOP});
  }
  if (cp_xml_child(barline, "segno") || *cp_xml_get(barline, "segno")) {
    add_sign(reader, CP_ITEM_SEGNO, opens, cp_xml_get(barline, "segno"), 0);
  }
  if (cp_xml_child(barline, "coda") || *cp_xml_get(barline, "coda")) {
    add_sign(reader, CP_ITEM_CODA, opens, cp_xml_get(barline, "coda"), 0);
  }
  if (cp_xml_child(barline, "fermata")) {
    cp_reader_add(reader, (CpSheetItem){closes - 1, .kind = CP_ITEM_PAUSE});
  }
}

/// Tells whether there were any.
static bool read_sound_signs(CpReader* reader, const CpXml* sound) {
  static const struct {
    const char* attribute;
    CpSheetItemKind kind;
  } signs[] = {
      {"dacapo", CP_ITEM_DA_CAPO}, {"dalsegno", CP_ITEM_DAL_SEGNO},     {"segno", CP_ITEM_SEGNO},
      {"tocoda", CP_ITEM_TO_CODA}, {"forward-repeat", CP_ITEM_FORWARD}, {"coda", CP_ITEM_CODA},
      {"fine", CP_ITEM_FINE},
  };
  bool has_any = false;
  for (size_t i = 0; i < sizeof signs / sizeof *signs; ++i) {
    const char* value = cp_xml_get(sound, signs[i].attribute);
    has_any |= *value != '\0';
    if (*value && strcmp(value, "no") != 0) {
      add_sign(reader, (int)signs[i].kind, cp_ticks_of(reader->quarter), value,
               cp_passes_or(cp_xml_get(sound, "time-only"), 0));
    }
  }
  return has_any;
}

/// What words such as "Menuetto D. C." or "To Coda" mean.
static int sign_of_words(const char* text) {
  char words[MAX_WORD_BYTES + 2] = " ";
  size_t length = 1;
  for (; *text && length < MAX_WORD_BYTES; ++text) { // Small letters, with one space around words
    const char letter = (char)(*text | ('a' - 'A'));
    if (letter >= 'a' && letter <= 'z') {
      words[length++] = letter;
    } else if (words[length - 1] != ' ') {
      words[length++] = ' ';
    }
  }
  words[length] = words[length - 1] == ' ' ? '\0' : ' ';
  static const struct {
    const char* words;
    bool stands_alone;
    CpSheetItemKind kind;
  } phrases[] = {
      {" dal segno ", false, CP_ITEM_DAL_SEGNO},
      {" da capo ", false, CP_ITEM_DA_CAPO},
      {" d s ", false, CP_ITEM_DAL_SEGNO},
      {" d c ", false, CP_ITEM_DA_CAPO},
      {" ds al ", false, CP_ITEM_DAL_SEGNO},
      {" dc al ", false, CP_ITEM_DA_CAPO},
      {" to coda ", false, CP_ITEM_TO_CODA},
      {" al coda ", true, CP_ITEM_TO_CODA},
      {" coda ", true, CP_ITEM_CODA},
      {" fine ", true, CP_ITEM_FINE},
  };
  for (size_t i = 0; i < sizeof phrases / sizeof *phrases; ++i) {
    if (phrases[i].stands_alone ? !strcmp(words, phrases[i].words)
                                : !!strstr(words, phrases[i].words)) {
      return (int)phrases[i].kind;
    }
  }
  return NO_SIGN;
}

void cp_read_jumps(CpReader* reader, const CpXml* direction, const CpXml* sound) {
  if (read_sound_signs(reader, sound)) {
    return;
  }
  // Some programs write only what is seen. Beside words, a symbol just shows where they lead.
  int words = NO_SIGN;
  int symbol = NO_SIGN;
  CP_XML_EACH(type, direction, "direction-type") {
    CP_XML_EACH(element, type, "words") {
      words = words == NO_SIGN ? sign_of_words(element->text) : words;
    }
    symbol = cp_xml_child(type, "segno") ? CP_ITEM_SEGNO : symbol;
    symbol = cp_xml_child(type, "coda") ? CP_ITEM_CODA : symbol;
  }
  if (words != NO_SIGN || symbol != NO_SIGN) {
    add_sign(reader, words == NO_SIGN ? symbol : words, cp_ticks_of(reader->quarter), "", 0);
  }
}
