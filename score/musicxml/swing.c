// Swing: of two notes that are written alike, the first lasts longer.
#include "base/grow.h"
#include "base/search.h"
#include "score/musicxml/unroll.h"

#include <math.h>

/// The swing from one place in the unrolled score on.
typedef struct {
  double quarter;
  double unit_quarters, delay_quarters; ///< The second of each two units comes this much later
} Feel;

static Feel feel_of(const CpSheetItem* swing, int64_t time) {
  const double unit = swing ? cp_sheet_quarters(swing->swing.unit) : 1;
  return (Feel){cp_sheet_quarters(time), unit, swing ? (2 * swing->swing.share - 1) * unit : 0};
}

/// Gives a feel for each bar, and for each change. One holds for the rest of its movement on the
/// page, so a jump finds that of its target.
static CpStatus list_feels(const CpSheet* sheet, const CpPlayingOrder* order, Feel** feels,
                           size_t* count, CpError* error) {
  const CpSheetItem** const at_start =
      (const CpSheetItem**)calloc(sheet->n_measures + 1, sizeof(CpSheetItem*));
  if (!at_start) {
    return CP_OUT_OF_MEMORY(error);
  }
  bool has_any = false;
  for (size_t i = 0, measure = 0; measure < sheet->n_measures; ++measure) {
    at_start[measure] =
        sheet->measures[measure].section == CP_SECTION_MOVEMENT ? NULL : at_start[measure];
    at_start[measure + 1] = at_start[measure];
    for (; i < sheet->n_items && sheet->items[i].measure == (int)measure; ++i) {
      at_start[measure + 1] =
          sheet->items[i].kind == CP_ITEM_SWING ? &sheet->items[i] : at_start[measure + 1];
    }
    has_any |= at_start[measure + 1] != NULL;
  }
  CpStatus status = CP_OK;
  for (size_t i = 0; has_any && i < order->n_visits && status == CP_OK; ++i) {
    const CpVisit* const visit = &order->visits[i];
    const CpSegment* const segment = visit->segment;
    status =
        CP_APPEND(*feels, *count,
                  feel_of(at_start[segment->measure + (segment->from > 0)], visit->start), error);
    for (size_t k = segment->first_item; k < segment->end_item && status == CP_OK; ++k) {
      const CpSheetItem* const item = &sheet->items[k];
      if (item->kind == CP_ITEM_SWING) {
        status = CP_APPEND(*feels, *count, feel_of(item, cp_visit_time(visit, item)), error);
      }
    }
  }
  free((void*)at_start);
  return status;
}

/// Only a place just between two units moves, so tuplets stay even; and no note shorter than a
/// unit.
static double swung(const CpScore* score, const Feel* feels, size_t count, double quarter,
                    double length) {
  const Feel* const feel =
      &feels[CP_FIRST_ABOVE(feels + 1, count - 1, quarter, quarter + CP_SAME_QUARTER)];
  const CpBar* const bar = cp_score_bar_at(score, quarter);
  const double units = (quarter - bar->quarter + bar->missing_quarters) / feel->unit_quarters;
  const bool is_second =
      fabs(fmod(units, 2) - 1) < CP_SAME_QUARTER && 4 > bar->beat_type * feel->unit_quarters;
  return quarter +
         (is_second && length + CP_SAME_QUARTER >= feel->unit_quarters ? feel->delay_quarters : 0);
}

CpStatus cp_unroll_swing(const CpSheet* sheet, const CpPlayingOrder* order, CpScoreBuilder* builder,
                         CpError* error) {
  Feel* feels = NULL;
  size_t count = 0;
  const CpStatus status = list_feels(sheet, order, &feels, &count, error);
  cp_builder_publish(builder);
  for (size_t i = 0; status == CP_OK && count && i < builder->score.n_notes; ++i) {
    CpNote* const note = &builder->notes[i];
    const double length = note->duration_quarters;
    const double end = swung(&builder->score, feels, count, note->quarter + length, length);
    note->quarter = swung(&builder->score, feels, count, note->quarter, length);
    note->duration_quarters = fmax(end - note->quarter, 0);
  }
  free(feels);
  return status;
}
