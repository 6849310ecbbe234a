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
  for (char* at = (char*)text; *at;) {
    at += strcspn(at, "0123456789");
    const long pass = strtol(at, &at, 10);
    passes |= pass >= 1 && pass <= CHAR_BIT * (long)sizeof passes ? 1U << (pass - 1) : 0;
  }
  return passes ? passes : otherwise;
}

uint8_t cp_staff_or(const char* text, int otherwise) {
  return (uint8_t)fmin(cp_number_or(text, 1, INT_MAX, otherwise), CP_STAVES);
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
  CpMeasure* measure = &reader->sheet->measures[reader->measure];
  const bool is_bar_rest = cp_xml_says(cp_xml_child(element, "rest"), "measure", "yes");
  int64_t* length = is_bar_rest ? &measure->rest_length : &measure->length;
  if (quarters > 0 && cp_ticks_of(reader->quarter) > *length) {
    *length = cp_ticks_of(reader->quarter);
  }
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
