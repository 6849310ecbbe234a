// Tablature that shows the music of a staff of notes a second time, with nothing to say so.
#include "base/error.h"
#include "score/musicxml/sheet.h"

#include <stdlib.h>
#include <sys/param.h>

/// It doubles a staff if this share of its notes stand there too.
static const double DOUBLED_SHARE = 0.9;

typedef struct {
  int64_t time; ///< Of the latest notes that are not tablature
  unsigned pitch_classes;
  size_t n_notes, n_frets; ///< Outside tablature, and in it
  size_t* n_doubled;       ///< For each part, how many of the latter it has too
  bool is_copy;
} Doubling;

static void count_fret(const CpSheet* sheet, const CpSheetItem* item, Doubling* parts) {
  const int64_t time = cp_item_time(sheet, item);
  ++parts[item->part].n_frets;
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    parts[item->part].n_doubled[i] +=
        parts[i].time == time && parts[i].pitch_classes >> item->note.pitch % 12 & 1;
  }
}

/// Whether a part's tablature stands in a like part too. One that is not next to it must have
/// little else, as some part of a band is bound to share the notes of its bass.
static bool is_copy(const CpSheet* sheet, const Doubling* parts, int own) {
  for (int i = 0; i < (int)sheet->n_parts && parts[own].n_frets; ++i) {
    const size_t n_notes =
        abs(i - own) > 1 ? MAX(parts[i].n_notes, parts[own].n_frets) : parts[own].n_frets;
    if (sheet->parts[i].program == sheet->parts[own].program &&
        (double)parts[own].n_doubled[i] >= DOUBLED_SHARE * (double)n_notes) {
      return true;
    }
  }
  return false;
}

/// Counts the tablature among the items of one time, and how much of it is doubled.
static void count_doubled(const CpSheet* sheet, CpItemRange range, Doubling* parts) {
  const int64_t time = cp_item_time(sheet, &sheet->items[range.first]);
  for (int is_tablature = 0; is_tablature <= 1; ++is_tablature) {
    for (const CpSheetItem* item = &sheet->items[range.first]; item < &sheet->items[range.end];
         ++item) {
      if (!cp_item_is_note(item) || item->note.is_tablature != is_tablature) {
        continue;
      }
      Doubling* const part = &parts[item->part];
      if (is_tablature) {
        count_fret(sheet, item, parts);
      } else {
        ++part->n_notes;
        part->pitch_classes =
            (part->time == time ? part->pitch_classes : 0) | 1U << item->note.pitch % 12;
        part->time = time;
      }
    }
  }
}

CpStatus cp_sheet_drop_tablature(CpSheet* sheet, CpError* error) {
  Doubling* const parts = calloc(sheet->n_parts + 1, sizeof *parts);
  size_t* const counts = calloc(sheet->n_parts * sheet->n_parts + 1, sizeof *counts);
  if (!parts || !counts) {
    free(parts);
    free(counts);
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    parts[i].n_doubled = counts + i * sheet->n_parts;
  }
  CpSheetItem* const items = sheet->items;
  for (CpItemRange range = {0}; range.end++ < sheet->n_items;) {
    if (range.end == sheet->n_items ||
        cp_item_time(sheet, &items[range.end]) != cp_item_time(sheet, &items[range.first])) {
      count_doubled(sheet, range, parts);
      range.first = range.end;
    }
  }
  for (int i = 0; i < (int)sheet->n_parts; ++i) {
    parts[i].is_copy = is_copy(sheet, parts, i);
  }
  for (size_t i = 0; i < sheet->n_items; ++i) {
    if (cp_item_is_note(&items[i]) && items[i].note.is_tablature && parts[items[i].part].is_copy) {
      items[i].kind = CP_ITEM_UNPLAYED;
      cp_sheet_remark(sheet, CP_REMARK_SECOND_STAFF, items[i].measure);
    }
  }
  free(counts);
  free(parts);
  return CP_OK;
}
