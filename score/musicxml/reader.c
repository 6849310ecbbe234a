#include "score/musicxml/reader.h"

#include "base/grow.h"
#include "score/text.h"

#include <math.h>

void cp_reader_fail(CpReader* reader, const CpXml* element, CpStatus status, const char* format,
                    ...) {
  if (reader->status == CP_OK) {
    CpError cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    char bar[32] = ""; // A line is of little use to whoever has the score in a notation program
    if (status == CP_ERR_FORMAT && (size_t)reader->measure < reader->sheet->n_measures) {
      snprintf(bar, sizeof bar, ", bar %d", reader->sheet->measures[reader->measure].number);
    }
    reader->status =
        CP_FAIL(reader->error, status, "line %lu%s: %s", element->line, bar, cause.message);
  }
}

double cp_number_or(const char* text, double least, double most, double otherwise) {
  char* end = NULL;
  const double value = *text ? cp_text_to_number(text, &end) : NAN;
  return value >= least && value <= most && end != text && end && !*end ? value : otherwise;
}

double cp_reader_number(CpReader* reader, const CpXml* parent, const char* name, double least,
                        double most) {
  const CpXml* element = cp_xml_child(parent, name);
  const double value = cp_number_or(cp_xml_text(element), least, most, NAN);
  if (isnan(value)) {
    cp_reader_fail(reader, element ? element : parent, CP_ERR_FORMAT,
                   "<%s> needs a <%s> from %.10g to %.10g", parent->name, name, least, most);
    return least;
  }
  return value;
}

CpPasses cp_passes_or(const char* text, CpPasses otherwise) {
  CpPasses passes = 0;
  long before = 0;
  for (char* at = (char*)text; *at;) {
    const bool is_range = before && cp_phrase_opens(at + strspn(at, ". "), "-|–");
    at += strcspn(at, "0123456789");
    const long last = strtol(at, &at, 10);
    for (long pass = is_range ? before : last;
         pass >= 1 && pass <= last && pass <= CHAR_BIT * (long)sizeof passes; ++pass) {
      passes |= 1U << (pass - 1);
    }
    before = last;
  }
  return passes ? passes : otherwise;
}

uint8_t cp_staff_or(const char* text, int otherwise) {
  return (uint8_t)fmin(cp_number_or(text, 1, INT_MAX, otherwise), CP_MAX_STAVES);
}

int8_t cp_nearest_semitone(double alter) {
  return (int8_t)floor(alter + 0.5);
}

int cp_step_of(const char* letter) {
  static const char letters[] = "CDEFGAB";
  const char* found = *letter && !letter[1] ? strchr(letters, *letter) : NULL;
  return found ? (int)(found - letters) : -1;
}

double cp_reader_duration(CpReader* reader, const CpXml* element) {
  const double quarters =
      cp_reader_number(reader, element, "duration", 0, INT_MAX) / reader->part->divisions;
  return fmin(quarters, CP_MAX_QUARTERS + 1);
}

int64_t cp_ticks_of(double quarters) {
  return llround(quarters * CP_QUARTER);
}

void cp_reader_advance(CpReader* reader, const CpXml* element, double quarters) {
  reader->quarter = fmax(reader->quarter + quarters, 0);
  if (reader->quarter > CP_MAX_QUARTERS) {
    cp_reader_fail(reader, element, CP_ERR_LIMIT, "longer than the limit of %d quarter notes",
                   CP_MAX_QUARTERS);
  }
  if (quarters <= 0) {
    return;
  }
  CpMeasure* measure = cp_reader_measure(reader);
  const int64_t end = cp_ticks_of(reader->quarter);
  const CpXml* rest = cp_xml_child(element, "rest");
  const bool is_hidden = cp_xml_says(element, "print-object", "no");
  const bool is_spacer = is_hidden && (cp_xml_child(element, "cue") ||
                                       cp_number_or(cp_xml_get(element, "dynamics"), 0, 0, 1) == 0);
  const bool is_note = !rest && !is_spacer && cp_xml_is(element, "note");
  cp_raise(cp_xml_says(rest, "measure", "yes") ? &measure->rest_length : &measure->rests_end, end);
  if (is_note) {
    cp_raise(&measure->notes_end, end);
    reader->voice.has_notes = true;
  }
  if (is_note || (rest && !is_hidden)) {
    reader->voice.seen_end = end;
  }
}

void cp_reader_remark(const CpReader* reader, CpRemark remark) {
  cp_sheet_remark(reader->sheet, remark, reader->measure);
}

void cp_reader_line(CpReader* reader, const CpXml* element, CpSheetItem line) {
  const int number = (int)cp_number_or(cp_xml_get(element, "number"), 1, CP_LINE_NUMBERS, 1);
  size_t* const open = &reader->part->open_lines[line.kind - CP_ITEM_HAIRPIN][number - 1];
  if (!cp_xml_says(element, "type", "stop") && !cp_xml_says(element, "type", "continue")) {
    line.line.end_measure = -1;
    cp_reader_add(reader, line);
    *open = reader->status == CP_OK ? reader->sheet->n_items : 0;
  } else if (*open && cp_xml_says(element, "type", "stop")) {
    reader->sheet->items[*open - 1].line.end_measure = reader->measure;
    reader->sheet->items[*open - 1].line.end_at = line.at;
    *open = 0;
  }
}

double cp_quarters_of_type(const char* name) {
  static const char* const names[] = {"maxima",  "long",   "breve", "whole", "half",
                                      "quarter", "eighth", "16th",  "32nd",  "64th",
                                      "128th",   "256th",  "512th", "1024th"};
  for (int i = 0; i < (int)(sizeof names / sizeof *names); ++i) {
    if (strcmp(name, names[i]) == 0) {
      return ldexp(32, -i);
    }
  }
  return 0;
}

void cp_reader_add(CpReader* reader, CpSheetItem item) {
  CpSheet* sheet = reader->sheet;
  if (reader->status == CP_OK && sheet->n_items == CP_MAX_ITEMS) {
    reader->status = CP_FAIL(reader->error, CP_ERR_LIMIT,
                             "more than the limit of %d notes and directions", CP_MAX_ITEMS);
  }
  if (reader->status == CP_OK) {
    item.measure = reader->measure;
    item.order = (int)sheet->n_items;
    item.part = (uint16_t)(reader->part - reader->parts);
    item.passes = item.passes || item.kind == CP_ITEM_ENDING ? item.passes : CP_ALL_PASSES;
    reader->status = CP_APPEND(sheet->items, sheet->n_items, item, reader->error);
  }
}

void cp_reader_add_value(CpReader* reader, CpSheetItem item, CpSheetItemKind kind, double value) {
  if (value > 0) {
    item.kind = (uint8_t)kind;
    item.value = value;
    cp_reader_measure(reader)->has_tempo |= cp_item_is_tempo(&item);
    cp_reader_add(reader, item);
  }
}
