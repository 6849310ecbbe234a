// The bars, movements, tempos, directions and rehearsal marks along the order of playing.
#include "base/grow.h"
#include "score/musicxml/unroll.h"

/// How much of a full bar lies before a visit. `filled` tells the same of the previous visit's end.
static int64_t missing_before(const CpSheet* sheet, const CpVisit* visit, int64_t filled) {
  const CpSegment* segment = visit->segment;
  const CpMeasure* measure = &sheet->measures[segment->measure];
  const int64_t lack = cp_measure_full_length(measure) - measure->length;
  if (lack <= 0) {
    return segment->from;
  }
  const bool is_pickup = measure->section || measure->number < measure[-1].number;
  if (is_pickup || filled == lack || (segment->is_forward && !segment->from)) {
    return lack + segment->from;
  }
  const bool goes_on = segment == visit[-1].segment + 1 && measure->number == measure[-1].number;
  return goes_on && filled < lack + segment->from ? filled : segment->from;
}

static CpStatus add_bars(const CpSheet* sheet, const CpPlayingOrder* order, CpScoreBuilder* builder,
                         CpError* error) {
  CpStatus status = CP_OK;
  int64_t filled = 0;
  for (size_t i = 0; i < order->n_visits && status == CP_OK; ++i) {
    const CpVisit* visit = &order->visits[i];
    const CpMeasure* measure = &sheet->measures[visit->segment->measure];
    const int64_t missing =
        i || !visit->segment->measure ? missing_before(sheet, visit, filled) : 0;
    filled = missing + visit->segment->length;
    const CpBar bar = {
        .quarter = cp_sheet_quarters(visit->start),
        .missing_quarters = cp_sheet_quarters(missing),
        .number = measure->number,
        .beats = measure->is_free ? (int)((measure->length - 1) / CP_QUARTER + 1) : measure->beats,
        .beat_type = measure->beat_type,
        .measure = visit->segment->measure,
    };
    status = CP_APPEND(builder->bars, builder->score.n_bars, bar, error);
    builder->score.last_bar_quarters = cp_sheet_quarters(visit->segment->length);
    if (status == CP_OK && i && visit->segment->opens_movement && visit->pass == 1) {
      status = CP_APPEND(builder->movements, builder->score.n_movements, bar.quarter, error);
    }
  }
  return status;
}

/// Every part may print the same direction.
static CpStatus direct(CpScoreBuilder* builder, int64_t time, CpDirection direction,
                       CpError* error) {
  direction.quarter = cp_sheet_quarters(time);
  const CpDirection* last =
      builder->score.n_directions ? &builder->directions[builder->score.n_directions - 1] : NULL;
  if (last ? last->quarter == direction.quarter && last->kind == direction.kind
           : direction.kind == CP_TEMPO_MARK) {
    return CP_OK;
  }
  return CP_APPEND(builder->directions, builder->score.n_directions, direction, error);
}

static CpStatus set_tempo(CpScoreBuilder* builder, int64_t time, double bpm, CpError* error) {
  const CpStatus status = direct(builder, time, (CpDirection){.kind = CP_TEMPO_MARK}, error);
  return status || bpm == builder->tempos[builder->score.n_tempos - 1].bpm
             ? status
             : cp_builder_add_tempo(builder, cp_sheet_quarters(time), bpm, error);
}

/// Every part may print the same mark.
static CpStatus add_mark(CpScoreBuilder* builder, int64_t time, const char* text, CpError* error) {
  const CpMarker* last =
      builder->score.n_markers ? &builder->markers[builder->score.n_markers - 1] : NULL;
  if (last && last->quarter == cp_sheet_quarters(time) && strcmp(last->text, text) == 0) {
    return CP_OK;
  }
  return cp_builder_add_marker(builder, cp_sheet_quarters(time), text, error);
}

static CpStatus add_directions(const CpSheet* sheet, const CpVisit* visit, CpScoreBuilder* builder,
                               CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = visit->segment->first_item; i < visit->segment->end_item && status == CP_OK;
       ++i) {
    const CpSheetItem* item = &sheet->items[i];
    if (!cp_has_pass(item->passes, visit->pass)) {
      continue;
    }
    if (item->kind == CP_ITEM_DIRECTION) {
      status = direct(builder, cp_visit_time(visit, item), item->direction, error);
    } else if (cp_item_is_tempo(item)) {
      const bool is_word = item->kind == CP_ITEM_TEMPO_WORD;
      builder->score.has_tempo |= !is_word;
      builder->score.has_tempo_words |= is_word;
      if (is_word) {
        cp_sheet_remark(sheet, CP_REMARK_TEMPO_WORD, item->measure);
      }
      status = set_tempo(builder, cp_visit_time(visit, item), item->value, error);
    } else if (item->kind == CP_ITEM_MARK) {
      status = add_mark(builder, cp_visit_time(visit, item), item->text, error);
    }
  }
  return status;
}

CpStatus cp_unroll_timeline(const CpSheet* sheet, const CpPlayingOrder* order,
                            CpScoreBuilder* builder, CpError* error) {
  double* first_bpms = calloc(sheet->n_measures + 1, sizeof *first_bpms);
  CpStatus status = first_bpms ? add_bars(sheet, order, builder, error) : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < order->n_visits && status == CP_OK; ++i) {
    // Going back restores the tempo at which that measure was first reached. For the first measure
    // that is not known yet, which -1 stands for.
    const CpVisit* visit = &order->visits[i];
    double* first_bpm = &first_bpms[visit->segment->measure];
    if (*first_bpm == 0) {
      *first_bpm = i ? builder->tempos[builder->score.n_tempos - 1].bpm : -1;
    } else if (visit->segment <= visit[-1].segment) {
      status = set_tempo(builder, visit->start,
                         *first_bpm > 0 ? *first_bpm : builder->tempos[0].bpm, error);
    }
    if (status == CP_OK && visit->segment->section) {
      status = direct(builder, visit->start, (CpDirection){.kind = CP_TEMPO_MARK}, error);
    }
    status = status ? status : add_directions(sheet, visit, builder, error);
  }
  free(first_bpms);
  return status;
}
