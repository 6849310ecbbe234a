#include "score/musicxml/sheet.h"

#include <stdlib.h>

static int compare_items(const void* first, const void* second) {
  const CpSheetItem* a = first;
  const CpSheetItem* b = second;
  if (a->measure != b->measure) {
    return a->measure - b->measure;
  }
  if (a->at != b->at) {
    return a->at < b->at ? -1 : 1;
  }
  return a->kind != b->kind ? a->kind - b->kind : a->order - b->order;
}

static void settle_measure(CpMeasure* measure, const CpMeasure* before) {
  if (!measure->beats) {
    measure->beats = before->beats;
    measure->beat_type = before->beat_type;
    measure->is_free = before->is_free;
  }
  measure->length = measure->length ? measure->length : measure->rest_length;
  measure->is_free &= measure->length > 0;
  const int64_t full = cp_measure_full_length(measure);
  if (!measure->length || llabs(measure->length - full) <= CP_ROUNDING) {
    measure->length = full;
  }
}

void cp_sheet_arrange(CpSheet* sheet) {
  const CpMeasure assumed = {.beats = 4, .beat_type = 4};
  for (size_t i = 0; i < sheet->n_measures; ++i) {
    settle_measure(&sheet->measures[i], i ? &sheet->measures[i - 1] : &assumed);
  }
  for (size_t i = 0; i < sheet->n_items; ++i) {
    CpSheetItem* item = &sheet->items[i];
    const int64_t length = sheet->measures[item->measure].length;
    item->at = item->at < 0 ? 0 : item->at > length ? length : item->at;
  }
  if (sheet->n_items) {
    qsort(sheet->items, sheet->n_items, sizeof *sheet->items, compare_items);
  }
}

void cp_sheet_clear(CpSheet* sheet) {
  for (size_t i = 0; i < sheet->n_items; ++i) {
    if (sheet->items[i].kind == CP_ITEM_MARK) {
      free(sheet->items[i].text);
    }
  }
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    free(sheet->parts[i].name);
  }
  free(sheet->title);
  free(sheet->parts);
  free(sheet->measures);
  free(sheet->items);
  *sheet = (CpSheet){0};
}
