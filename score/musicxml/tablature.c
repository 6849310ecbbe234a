// Tablature that shows the music of a staff of notes a second time, with nothing to say so.
#include "base/error.h"
#include "score/musicxml/sheet.h"

#include <stdlib.h>

/// It doubles a staff if this share of its notes stand there too.
static const double DOUBLED_SHARE = 0.9;

typedef struct {
  int64_t time; ///< Of the latest notes that are not tablature
  unsigned pitch_classes;
  size_t n_frets, n_doubled; ///< Of its notes in tablature
} Doubling;

/// Whether a note has been struck in its own part, or in a like one next to it.
static bool is_doubled(const CpSheet* sheet, const Doubling* parts, const CpSheetItem* item) {
  for (size_t i = item->part ? item->part - 1U : 0; i <= item->part + 1U && i < sheet->n_parts;
       ++i) {
    if (sheet->parts[i].program == sheet->parts[item->part].program &&
        parts[i].time == cp_item_time(sheet, item) &&
        parts[i].pitch_classes >> item->note.pitch % 12 & 1) {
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
        ++part->n_frets;
        part->n_doubled += is_doubled(sheet, parts, item);
      } else {
        part->pitch_classes =
            (part->time == time ? part->pitch_classes : 0) | 1U << item->note.pitch % 12;
        part->time = time;
      }
    }
  }
}

CpStatus cp_sheet_drop_tablature(CpSheet* sheet, CpError* error) {
  Doubling* const parts = calloc(sheet->n_parts + 1, sizeof *parts);
  if (!parts) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpSheetItem* const items = sheet->items;
  for (CpItemRange range = {0}; range.end++ < sheet->n_items;) {
    if (range.end == sheet->n_items ||
        cp_item_time(sheet, &items[range.end]) != cp_item_time(sheet, &items[range.first])) {
      count_doubled(sheet, range, parts);
      range.first = range.end;
    }
  }
  for (size_t i = 0; i < sheet->n_items; ++i) {
    const Doubling* const part = &parts[items[i].part];
    if (cp_item_is_note(&items[i]) && items[i].note.is_tablature &&
        (double)part->n_doubled >= DOUBLED_SHARE * (double)part->n_frets) {
      items[i].kind = CP_ITEM_UNPLAYED;
      cp_sheet_remark(sheet, CP_REMARK_SECOND_STAFF, items[i].measure);
    }
  }
  free(parts);
  return CP_OK;
}
