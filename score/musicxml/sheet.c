#include "score/musicxml/sheet.h"

#include "base/error.h"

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

static int64_t lesser(int64_t a, int64_t b) {
  return a < b ? a : b;
}

/// Notes may make a bar longer than its meter. Rests do so only if they are seen, in a voice with
/// notes, and no voice fits the meter: programs leave stray ones behind. A whole rest fills any
/// meter.
static int64_t length_of(const CpMeasure* measure, int64_t full) {
  if (!measure->notes_end) {
    const int64_t rests = measure->rests_end ? measure->rests_end : measure->rest_length;
    return rests == 4 * CP_QUARTER && !measure->is_implicit ? full : lesser(rests, full);
  }
  const bool is_long =
      (measure->is_filled ? measure->notes_end : measure->voices_end) > full + CP_ROUNDING;
  const bool is_pickup =
      measure->is_implicit && measure->rests_end >= full && measure->voices_end < full;
  return is_long || is_pickup ? measure->voices_end : lesser(measure->rests_end, full);
}

static void settle_measure(CpSheet* sheet, int index, bool has_meter) {
  CpMeasure* measure = &sheet->measures[index];
  const CpMeasure* before = index ? &measure[-1] : &(CpMeasure){.beats = 4, .beat_type = 4};
  if (!measure->beats) {
    measure->beats = before->beats;
    measure->beat_type = before->beat_type;
    measure->is_free = before->is_free;
  }
  measure->start = before->start + before->length;
  measure->length = measure->rests_end ? measure->rests_end : measure->rest_length;
  measure->is_free &= measure->length > 0;
  const int64_t full = cp_measure_full_length(measure);
  if (has_meter && !measure->is_free) {
    measure->length = length_of(measure, full);
    if (measure->length > full + CP_ROUNDING) {
      cp_sheet_remark(sheet, CP_REMARK_LONG_BAR, index);
    } else if (measure->rests_end > measure->length + CP_ROUNDING) {
      cp_sheet_remark(sheet, CP_REMARK_RESTS, index);
    }
  }
  if (!measure->length || llabs(measure->length - full) <= CP_ROUNDING) {
    measure->length = full;
  }
}

static bool is_short(const CpMeasure* measure) {
  return measure->length < cp_measure_full_length(measure);
}

/// `next` is the measure itself, if it is the last. After a pickup it may hold the heading.
static CpSection section_of(const CpMeasure* measure, const CpMeasure* next) {
  const CpMeasure* before = &measure[-1];
  const CpMeasure* full = is_short(measure) ? next : measure;
  const bool is_renumbered =
      measure->number <= 1 && measure->number < before->number && next->number <= 2;
  const bool has_tempo =
      measure->has_tempo || measure->has_tempo_word || full->has_tempo || full->has_tempo_word;
  if (measure->starts_ending) {
    return CP_SECTION_NONE;
  }
  if ((measure->has_trio_heading || (full->has_trio_heading && !measure->bar_line)) &&
      (before->bar_line || measure->has_key || is_renumbered)) {
    return CP_SECTION_TRIO;
  }
  const bool is_final = before->bar_line == CP_LINE_FINAL;
  if (is_renumbered || (measure->has_movement_heading && (measure->has_meter || is_final)) ||
      (measure->has_meter && is_final && (has_tempo || measure->has_heading))) {
    return CP_SECTION_MOVEMENT;
  }
  // Movements that were run together state all anew; a double bar marks a change within one.
  const bool is_restated =
      measure->has_meter && has_tempo &&
      (before->bar_line == CP_LINE_REPEAT ||
       (measure->has_key && measure->has_heading && before->bar_line != CP_LINE_DOUBLE));
  const bool is_apart = is_restated || (is_final && (has_tempo || measure->has_meter));
  return is_apart ? CP_SECTION_DOUBTFUL : CP_SECTION_NONE;
}

/// A section's tempo often stands over its first full bar, after the pickup.
static void settle_item(const CpSheet* sheet, CpSheetItem* item) {
  const CpMeasure* measure = &sheet->measures[item->measure];
  item->at = item->at < 0 ? 0 : lesser(item->at, measure->length);
  if (!cp_item_is_tempo(item)) {
    return;
  }
  if (measure->section && is_short(measure) && item->measure + 1 < (int)sheet->n_measures &&
      measure[1].length > measure->length) {
    item->at = 0;
  } else if (!measure->section && !item->at && measure[-1].section && is_short(&measure[-1]) &&
             !measure[-1].has_tempo) {
    --item->measure;
  }
}

CpStatus cp_sheet_arrange(CpSheet* sheet, CpError* error) {
  CpMeasure* const measures = sheet->measures;
  const int count = (int)sheet->n_measures;
  bool has_meter = false;
  for (int i = 0; i < count; ++i) {
    has_meter |= measures[i].has_meter;
    settle_measure(sheet, i, has_meter);
    if (measures[i].start + measures[i].length > CP_MAX_QUARTERS * CP_QUARTER) {
      return CP_FAIL(error, CP_ERR_LIMIT, "longer than the limit of %d quarter notes",
                     CP_MAX_QUARTERS);
    }
  }
  for (int i = 0; i < count; ++i) {
    measures[i].section =
        i ? section_of(&measures[i], &measures[i + (i + 1 < count)]) : CP_SECTION_MOVEMENT;
  }
  for (size_t i = 0; i < sheet->n_items; ++i) {
    settle_item(sheet, &sheet->items[i]);
  }
  if (sheet->n_items) {
    qsort(sheet->items, sheet->n_items, sizeof *sheet->items, compare_items);
  }
  return CP_OK;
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
