// The top of a document: its title, its list of parts, and which part and measure music belongs to.
#include "base/grow.h"
#include "base/search.h"
#include "score/musicxml/reader.h"
#include "score/text.h"

#include <sys/param.h>

enum {
  MAX_BAR_NUMBER = 1000000
};

typedef struct {
  CpReader reader;
  void* parts_by_id; ///< A tree for tsearch()
  size_t n_over;     ///< How many <part>s of a partwise score have ended
  char *work, *movement, *credit;
  bool is_title_credit;
} Document;

static char* new_text(CpReader* reader, const char* text) {
  char* copy = cp_text_new(cp_raw_text(text));
  if (!copy) {
    reader->status = CP_OUT_OF_MEMORY(reader->error);
  }
  return copy;
}

static int compare_parts(const void* a, const void* b) {
  return strncmp(((const CpPartReader*)a)->id, ((const CpPartReader*)b)->id, CP_MAX_TEXT_BYTES);
}

static void add_part(Document* document, const CpXml* element) {
  CpReader* reader = &document->reader;
  CpSheet* sheet = reader->sheet;
  if (sheet->n_parts == CP_MAX_PARTS) {
    cp_reader_fail(reader, element, CP_ERR_LIMIT, "more than the limit of %d parts", CP_MAX_PARTS);
    return;
  }
  const char* name = cp_xml_text(cp_xml_child(element, "part-name"));
  if (!*name) {
    name = cp_xml_text(cp_xml_child(cp_xml_child(element, "score-instrument"), "instrument-name"));
  }
  reader->part = &reader->parts[sheet->n_parts];
  *reader->part =
      (CpPartReader){.id = strdup(cp_xml_get(element, "id")), .divisions = 1, .beat_quarters = 1};
  sheet->parts[sheet->n_parts++] = (CpSheetPart){new_text(reader, name), .channel = CP_UNSTATED};
  if (!reader->part->id || !tsearch(reader->part, &document->parts_by_id, compare_parts)) {
    reader->status = CP_OUT_OF_MEMORY(reader->error);
  }
}

/// A part that is not in the list is added to it, and one with no ID is the next in the list.
static void choose_part(Document* document, const CpXml* part) {
  CpReader* reader = &document->reader;
  const CpPartReader key = {.id = (char*)cp_xml_get(part, "id")};
  CpPartReader** found = (CpPartReader**)tfind(&key, &document->parts_by_id, compare_parts);
  if (!*key.id && document->n_over < reader->sheet->n_parts) {
    reader->part = &reader->parts[document->n_over];
  } else if (found) {
    reader->part = *found;
  } else {
    add_part(document, &(CpXml){.attributes = part->attributes, .line = part->line});
  }
  if (reader->status == CP_OK && reader->part->is_over) {
    cp_reader_fail(reader, part, CP_ERR_FORMAT, "two parts have the same ID");
  }
}

/// "12a" is 12. A measure that is not counted, such as "X1", shares the number before it.
static int number_of(const CpXml* measure, int before) {
  const char* const texts[] = {cp_xml_get(measure, "text"), cp_xml_get(measure, "number")};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; ++i) {
    char* end = NULL;
    const long number = strtol(texts[i], &end, 10);
    if (end != texts[i] && number >= -MAX_BAR_NUMBER && number <= MAX_BAR_NUMBER) {
      return (int)number;
    }
  }
  return before + (!*texts[1] && !cp_xml_says(measure, "implicit", "yes"));
}

/// Adds the present measure, unless another part has.
static void reach_measure(CpReader* reader, CpMeasure measure) {
  CpSheet* const sheet = reader->sheet;
  if ((size_t)reader->measure == sheet->n_measures) {
    reader->status = CP_APPEND(sheet->measures, sheet->n_measures, measure, reader->error);
  }
}

/// Each bar of a multi-bar rest should have its element, but some files store only the first and
/// then skip to `number`. What closed that one closes the last.
static void fill_rest(CpReader* reader, int number) {
  CpSheet* const sheet = reader->sheet;
  const int first = reader->measure - 1;
  const int before = sheet->measures[first].number;
  const int end = MIN(MIN(reader->part->rest_end, first + number - before), CP_MAX_BARS);
  for (; reader->measure < end && reader->status == CP_OK; ++reader->measure) {
    reach_measure(reader, (CpMeasure){.number = before + reader->measure - first});
  }
  if (end > first + 1 && reader->status == CP_OK) {
    CpMeasure* const last = &sheet->measures[end - 1];
    last->bar_line = MAX(last->bar_line, sheet->measures[first].bar_line);
    sheet->measures[first].bar_line = CP_LINE_PLAIN;
    for (size_t i = sheet->n_items; i-- > 0 && sheet->items[i].measure == first;) {
      sheet->items[i].measure = sheet->items[i].at >= CP_MEASURE_END - 1 ? end - 1 : first;
    }
  }
}

static void read_music(Document* document, const CpXml* music) {
  CpReader* reader = &document->reader;
  CpSheet* sheet = reader->sheet;
  const bool is_partwise = cp_xml_is(music, "measure");
  choose_part(document, is_partwise ? music->parent : music);
  if (reader->status != CP_OK) {
    return;
  }
  reader->measure = is_partwise ? reader->part->n_measures : reader->measure;
  const CpXml* const element = is_partwise ? music : music->parent;
  const int number =
      number_of(element, reader->measure ? sheet->measures[reader->measure - 1].number : 0);
  if (reader->measure && reader->measure < reader->part->rest_end) {
    fill_rest(reader, number);
  }
  reader->part->n_measures = is_partwise ? reader->measure + 1 : 0;
  if (reader->measure == CP_MAX_BARS) {
    cp_reader_fail(reader, music, CP_ERR_LIMIT, "more than the limit of %d bars", CP_MAX_BARS);
  } else if (reader->status == CP_OK) {
    const bool is_implicit = !number || cp_xml_says(element, "implicit", "yes");
    reach_measure(reader, (CpMeasure){.number = number, .is_implicit = is_implicit});
  }
  if (reader->status == CP_OK) {
    cp_read_measure(reader, music);
  }
}

static void read_title(Document* document, const CpXml* element) {
  char** title = NULL;
  if (cp_xml_is(element, "work-title")) {
    title = &document->work;
  } else if (cp_xml_is(element, "movement-title")) {
    title = &document->movement;
  } else if (cp_xml_is(element, "credit-words") && document->is_title_credit) {
    title = &document->credit;
  }
  document->is_title_credit = cp_xml_is(element, "credit-type") && !strcmp(element->text, "title");
  if (title && !*title && *element->text) {
    *title = new_text(&document->reader, element->text);
  }
}

/// Before version 4, MuseScore marks every small note as a cue, although it plays them.
static bool plays_cues(const CpXml* encoding) {
  static const char name[] = "MuseScore ";
  CP_XML_EACH(software, encoding, "software") {
    if (strncmp(software->text, name, strlen(name)) == 0) {
      const long version = strtol(software->text + strlen(name), NULL, 10);
      return version >= 1 && version < 4;
    }
  }
  return false;
}

static CpStatus read_element(void* context, const CpXml* element, CpError* error) {
  Document* document = context;
  CpReader* reader = &document->reader;
  const CpXml* root = element;
  while (root->parent) {
    root = root->parent;
  }
  const bool is_partwise = cp_xml_is(root, "score-partwise");
  if (!is_partwise && !cp_xml_is(root, "score-timewise")) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s; export the score as MusicXML",
                   cp_xml_is(root, "museScore") ? "MuseScore's own format"
                                                : "not a MusicXML score");
  }
  const char* outer = is_partwise ? "part" : "measure";
  if (cp_xml_is(element->parent, outer) && cp_xml_is(element, is_partwise ? "measure" : "part")) {
    read_music(document, element);
  } else if (cp_xml_is(element, outer) && !is_partwise) {
    reader->measure = (int)reader->sheet->n_measures;
  } else if (cp_xml_is(element, outer) && reader->part) {
    reader->part->is_over = reader->part->n_measures > 0;
    ++document->n_over;
  } else if (cp_xml_is(element, "score-part") && !reader->sheet->n_measures) {
    add_part(document, element);
    cp_read_instruments(reader, element, 0);
  } else if (cp_xml_is(element, "encoding")) {
    reader->plays_cues = plays_cues(element);
  } else {
    read_title(document, element);
  }
  return reader->status;
}

static char* new_title(Document* document) {
  const char* work = document->work;
  const char* movement = document->movement;
  if (work && movement && strcmp(work, movement) != 0) {
    char both[2 * CP_MAX_TEXT_BYTES + sizeof ": "];
    snprintf(both, sizeof both, "%s: %s", work, movement);
    return new_text(&document->reader, both);
  }
  const char* title = work ? work : movement ? movement : document->credit;
  return new_text(&document->reader, title ? title : "");
}

static void clear_document(Document* document, size_t n_parts) {
  for (size_t i = 0; i < n_parts; ++i) {
    CpPartReader* part = &document->reader.parts[i];
    for (size_t k = 0; k < part->n_instruments; ++k) {
      free(part->instruments[k].id);
    }
    free(part->instruments);
    free(part->id);
  }
  cp_tree_forget(document->parts_by_id);
  free(document->reader.parts);
  free(document->work);
  free(document->movement);
  free(document->credit);
}

CpStatus cp_sheet_read(const uint8_t* bytes, size_t size, CpSheet* sheet, CpError* error) {
  sheet->parts = calloc(CP_MAX_PARTS, sizeof *sheet->parts);
  Document document = {
      .reader = {sheet, calloc(CP_MAX_PARTS, sizeof(CpPartReader)), .error = error}};
  CpStatus status = sheet->parts && document.reader.parts
                        ? cp_xml_read(bytes, size, read_element, &document, error)
                        : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    sheet->title = new_title(&document);
    status = document.reader.status;
  }
  clear_document(&document, sheet->n_parts);
  return status;
}
