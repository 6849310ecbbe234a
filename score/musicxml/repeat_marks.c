// Repeats, endings, D.C., D.S., segno, coda and Fine, as items of a sheet.
#include "score/musicxml/reader.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum {
  NO_SIGN = -1,
  MAX_TIMES_IN_WORDS = 32,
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
static void add_sign(CpReader* reader, CpSheetItem sign, const char* name) {
  const bool is_within = sign.kind == CP_ITEM_SEGNO || sign.kind == CP_ITEM_FORWARD;
  sign.at = is_within || (sign.kind == CP_ITEM_CODA && !sign.at) ? sign.at : CP_MEASURE_END;
  sign.sign.label = label_of(name);
  cp_reader_add(reader, sign);
}

static void read_bar_line(CpReader* reader, const CpXml* barline, bool is_left) {
  const char* const style = cp_xml_text(cp_xml_child(barline, "bar-style"));
  const bool is_double = strcmp(style, "light-light") == 0 || cp_xml_child(barline, "fermata");
  const bool is_final = strcmp(style, "light-heavy") == 0 || strcmp(style, "heavy-heavy") == 0;
  const CpXml* const repeat = cp_xml_child(barline, "repeat");
  const CpBarLine line = cp_xml_says(repeat, "direction", "backward") ? CP_LINE_REPEAT
                         : is_final && !repeat                        ? CP_LINE_FINAL
                         : repeat                                     ? CP_LINE_OPENING
                         : is_double                                  ? CP_LINE_DOUBLE
                                                                      : CP_LINE_PLAIN;
  if (reader->measure || !is_left) {
    CpMeasure* const closed = cp_reader_measure(reader) - is_left;
    closed->bar_line = line > closed->bar_line ? line : closed->bar_line;
  }
}

void cp_read_barline(CpReader* reader, const CpXml* barline) {
  const int64_t cursor = cp_ticks_of(reader->quarter);
  const bool is_left = cp_xml_says(barline, "location", "left");
  const bool is_middle = cp_xml_says(barline, "location", "middle");
  const int64_t closes = is_left ? 0 : is_middle ? cursor : CP_MEASURE_END;
  // A bar line before any music that opens a passage is the left one, even if it does not say so.
  const int64_t opens = cursor || cp_xml_says(barline, "location", "right") ? closes : 0;

  if (!is_middle) {
    read_bar_line(reader, barline, is_left);
  }
  const CpXml* repeat = cp_xml_child(barline, "repeat");
  if (cp_xml_says(repeat, "direction", "forward")) {
    cp_reader_add(reader, (CpSheetItem){opens, .kind = CP_ITEM_FORWARD});
  } else if (repeat) {
    double times = cp_number_or(cp_xml_get(repeat, "times"), 0, INFINITY, 2);
    if (times == 2 && reader->part->repeat_times > 2) {
      times = reader->part->repeat_times;
      cp_reader_remark(reader, CP_REMARK_TIMES);
    }
    cp_reader_add(reader, (CpSheetItem){closes, .kind = CP_ITEM_BACKWARD,
                                        .repeat = {(int)fmin(fmax(times, 1), INT_MAX),
                                                   cp_xml_says(repeat, "after-jump", "yes") ||
                                                       reader->part->repeats_after_jump}});
  }
  reader->part->repeat_times = repeat ? 0 : reader->part->repeat_times;
  reader->part->repeats_after_jump &= !repeat;
  const CpXml* ending = cp_xml_child(barline, "ending");
  if (cp_xml_says(ending, "type", "start")) {
    cp_reader_measure(reader)->starts_ending = true;
    // People who change what is printed, to "1.-3.", often leave the number as it was.
    const CpPasses printed = cp_passes_or(ending->text, 0);
    const CpPasses passes = cp_passes_or(cp_xml_get(ending, "number"), printed) |
                            (ending->text[strspn(ending->text, "0123456789.,+&-– ")] ? 0 : printed);
    cp_reader_add(reader,
                  (CpSheetItem){is_middle ? cursor : 0, .passes = passes, .kind = CP_ITEM_ENDING});
  } else if (ending) {
    cp_reader_add(reader, (CpSheetItem){closes, .kind = CP_ITEM_ENDING_STOP});
  }
  if (cp_xml_child(barline, "segno") || *cp_xml_get(barline, "segno")) {
    add_sign(reader, (CpSheetItem){opens, .kind = CP_ITEM_SEGNO}, cp_xml_get(barline, "segno"));
  }
  if (cp_xml_child(barline, "coda") || *cp_xml_get(barline, "coda")) {
    add_sign(reader, (CpSheetItem){opens, .kind = CP_ITEM_CODA}, cp_xml_get(barline, "coda"));
  }
  if (cp_xml_child(barline, "fermata")) {
    cp_reader_add(reader, (CpSheetItem){closes - 1, .kind = CP_ITEM_PAUSE});
  }
}

/// Tells whether there were any.
static bool read_sound_signs(CpReader* reader, const CpXml* sound, CpSheetItem sign) {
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
      sign.kind = (uint8_t)signs[i].kind;
      sign.passes = cp_passes_or(cp_xml_get(sound, "time-only"), 0);
      add_sign(reader, sign, value);
    }
  }
  return has_any;
}

/// To name the minuet is to say that the trio does not come again.
static CpGoal goal_of(const CpPhrase* phrase) {
  if (cp_phrase_find(phrase, " coda ")) {
    return CP_GOAL_CODA;
  }
  return cp_phrase_find(phrase, " fine | fin | ende | men| minuet| scherzo | m d c ")
             ? CP_GOAL_FINE
             : CP_GOAL_UNSTATED;
}

/// Whether the words before and after a D.C. or D.S. only say what to do when it has been taken.
static bool is_remark(const CpPhrase* phrase, const char* jump) {
  const char* const link =
      cp_phrase_find(phrase, " on | after | before | at | in | for | during | until | till | upon "
                             "| beim | bei | nach | vor | au | apres | nel | sul | dopo il ");
  const bool is_key = link && link + strlen(" in d") <= jump &&
                      cp_phrase_opens(link, " in a | in b | in c | in d | in e | in f | in g ") &&
                      (goal_of(phrase) || cp_phrase_opens(jump, " da capo "));
  return (link && link < jump && !is_key &&
          !cp_phrase_opens(link, " after rep| after verse | after solo| on reprend ")) ||
         cp_phrase_find(phrase, " tacet ") ||
         (cp_phrase_find(phrase, " only | nur | seulement ") && !goal_of(phrase));
}

/// Whether a phrase has no other words than these and numbers.
static bool has_only(const CpPhrase* phrase, const char* words) {
  const char* at = phrase->text;
  while (at[1] && (isdigit((unsigned char)at[1]) || cp_phrase_opens(at, words))) {
    at = strchr(at + 1, ' ');
  }
  return !at[1];
}

/// The number in "3x" or "Play 4 times", or 0.
static int times_of(const CpPhrase* phrase) {
  const char* const number = strpbrk(phrase->text, "123456789");
  char* after = NULL;
  const long times = number ? strtol(number, &after, 10) : 0;
  const bool is_count =
      number &&
      (number[-1] == 'x' || cp_phrase_opens(after, "x | x |xs | times | mal |mal | fois | volte "));
  return is_count && times <= MAX_TIMES_IN_WORDS &&
                 has_only(phrase, " play | repeat | x| times | mal | fois | volte ")
             ? (int)times
             : 0;
}

/// "1" for "Coda I" or "Coda 1", and so on; otherwise empty.
static const char* coda_number(const CpPhrase* phrase) {
  static const char* const numbers[][2] = {
      {" coda 1 | coda i ", "1"}, {" coda 2 | coda ii ", "2"}, {" coda 3 | coda iii ", "3"}};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    if (cp_phrase_find(phrase, numbers[i][0])) {
      return numbers[i][1];
    }
  }
  return "";
}

static bool asks_for_repeats(const CpPhrase* phrase) {
  return (cp_phrase_opens(phrase->text,
                          " repeat on d| repeats on d| repeat also | repeats good ") ||
          cp_phrase_find(
              phrase,
              " with rep| w rep| take rep| con rep| con rip| con le rip| mit wied| avec repr")) &&
         !cp_phrase_find(phrase, " not take | don t take | dont take ");
}

/// What words such as "Menuetto D. C." or "To Coda" mean.
static int sign_of_words(const CpPhrase* phrase) {
  const char* const leave = cp_phrase_find(
      phrase, " to coda | to the coda | zur coda | a la coda | alla coda | da coda ");
  const char* const segno =
      cp_phrase_opens(phrase->text, " al segno ")
          ? phrase->text
          : cp_phrase_find(
                phrase, " dal segno | del segno | d segno | dal s | d s | ds | dal al | ab segno ");
  const char* const capo =
      cp_phrase_opens(phrase->text, " dc | von anfang | vom anfang ") ||
              (cp_phrase_find(phrase, " repetatur ") &&
               cp_phrase_find(phrase, " men| minuet| scherzo | gavott| bour| passepied "))
          ? phrase->text
          : cp_phrase_find(phrase, " da capo | dacapo | d capo | d c | dc al ");
  const char* const jump = segno ? segno : capo;
  if (jump && !is_remark(phrase, jump) && !(leave && leave < jump)) {
    return segno ? CP_ITEM_DAL_SEGNO : CP_ITEM_DA_CAPO;
  }
  const bool is_coda =
      cp_phrase_find(phrase, " coda ") && has_only(phrase, " al | coda | i | ii | iii ");
  if (leave || (is_coda && cp_phrase_opens(phrase->text, " al "))) {
    return CP_ITEM_TO_CODA;
  }
  if ((cp_phrase_opens(phrase->text, " fine ") &&
       (jump || cp_phrase_find(phrase, " time | volta "))) ||
      (cp_phrase_find(phrase, " fine | fin | ende ") &&
       has_only(phrase, " fine | fin | ende | il | last | second | time | x | only "))) {
    return CP_ITEM_FINE;
  }
  return is_coda ? CP_ITEM_CODA : strcmp(phrase->text, " segno ") == 0 ? CP_ITEM_SEGNO : NO_SIGN;
}

void cp_read_jumps(CpReader* reader, const CpXml* direction, const CpXml* sound,
                   const CpPhrase* phrase) {
  const int times = times_of(phrase);
  reader->part->repeat_times = times ? times : reader->part->repeat_times;
  const char* const number = coda_number(phrase);
  CpSheetItem sign = {cp_ticks_of(reader->quarter), .sign.coda = *number ? label_of(number) : 0,
                      .sign.goal = goal_of(phrase), .sign.has_repeats = asks_for_repeats(phrase)};
  if (read_sound_signs(reader, sound, sign)) {
    return;
  }
  // Some programs write only what is seen. Beside words, a symbol just shows where they lead.
  int kind = sign_of_words(phrase);
  CP_XML_EACH(type, direction, "direction-type") {
    kind = kind == NO_SIGN && cp_xml_child(type, "coda") ? CP_ITEM_CODA : kind;
    kind = kind == NO_SIGN && cp_xml_child(type, "segno") ? CP_ITEM_SEGNO : kind;
  }
  if (kind != NO_SIGN) {
    sign.kind = (uint8_t)kind;
    sign.sign.is_words = true;
    add_sign(reader, sign, kind == CP_ITEM_CODA || kind == CP_ITEM_TO_CODA ? number : "");
  } else if (sign.sign.has_repeats &&
             cp_phrase_find(phrase, " d s | d c | ds | dc | segno | capo ")) {
    reader->part->repeats_after_jump = true;
  }
}
