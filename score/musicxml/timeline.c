// The bars, tempos and rehearsal marks along a route.
#include "base/grow.h"
#include "score/musicxml/unroll.h"

/// How much of a full bar lies before a step. `filled` tells the same of the previous step's end.
static int64_t missing_before(const CpSheet* sheet, const CpStep* step, int64_t filled) {
  const CpSpan* span = step->span;
  const CpMeasure* measure = &sheet->measures[span->measure];
  const int64_t lack = cp_measure_full_length(measure) - measure->length;
  if (lack <= 0) {
    return span->from;
  }
  const bool is_pickup = span->measure == 0 || measure->number < measure[-1].number;
  if (is_pickup || filled == lack || (span->is_forward && !span->from)) {
    return lack + span->from;
  }
  const bool goes_on = span == step[-1].span + 1 && measure->number == measure[-1].number;
  return goes_on && filled < lack + span->from ? filled : span->from;
}

static CpStatus add_bars(const CpSheet* sheet, const CpRoute* route, CpScoreBuilder* builder,
                         CpError* error) {
  CpStatus status = CP_OK;
  int64_t filled = 0;
  for (size_t i = 0; i < route->n_steps && status == CP_OK; ++i) {
    const CpStep* step = &route->steps[i];
    const CpMeasure* measure = &sheet->measures[step->span->measure];
    const int64_t missing = i || !step->span->measure ? missing_before(sheet, step, filled) : 0;
    filled = missing + step->span->length;
    const CpBar bar = {
        .quarter = cp_sheet_quarters(step->start),
        .missing_quarters = cp_sheet_quarters(missing),
        .number = measure->number,
        .beats = measure->is_free ? (int)((measure->length - 1) / CP_QUARTER + 1) : measure->beats,
        .beat_type = measure->beat_type,
    };
    status = CP_APPEND(builder->bars, builder->score.n_bars, bar, error);
  }
  return status;
}

static CpStatus set_tempo(CpScoreBuilder* builder, int64_t time, double bpm, CpError* error) {
  const CpScore* score = &builder->score;
  if (score->has_tempo && bpm == builder->tempos[score->n_tempos - 1].bpm) {
    return CP_OK;
  }
  // The opening tempo often stands over the first full bar, after the pickup.
  const bool is_opening = !score->has_tempo && score->n_bars > 1 &&
                          builder->bars[0].missing_quarters > 0 &&
                          cp_sheet_quarters(time) <= builder->bars[1].quarter;
  return cp_builder_add_tempo(builder, is_opening ? 0 : cp_sheet_quarters(time), bpm, error);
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

static CpStatus add_directions(const CpSheet* sheet, const CpStep* step, CpScoreBuilder* builder,
                               CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = step->span->first_item; i < step->span->end_item && status == CP_OK; ++i) {
    const CpItem* item = &sheet->items[i];
    if (item->kind == CP_ITEM_TEMPO && cp_has_pass(item->passes, step->pass)) {
      status = set_tempo(builder, cp_step_time(step, item), item->value, error);
    } else if (item->kind == CP_ITEM_MARK) {
      status = add_mark(builder, cp_step_time(step, item), item->text, error);
    }
  }
  return status;
}

CpStatus cp_perform_timeline(const CpSheet* sheet, const CpRoute* route, CpScoreBuilder* builder,
                             CpError* error) {
  double* first_bpms = calloc(sheet->n_measures + 1, sizeof *first_bpms);
  CpStatus status = first_bpms ? add_bars(sheet, route, builder, error) : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < route->n_steps && status == CP_OK; ++i) {
    // Going back restores the tempo at which that measure was first reached. For the first measure
    // that is not known yet, which -1 stands for.
    const CpStep* step = &route->steps[i];
    double* first_bpm = &first_bpms[step->span->measure];
    if (*first_bpm == 0) {
      *first_bpm = i ? builder->tempos[builder->score.n_tempos - 1].bpm : -1;
    } else if (step->span <= step[-1].span && builder->score.has_tempo) {
      status = set_tempo(builder, step->start, *first_bpm > 0 ? *first_bpm : builder->tempos[0].bpm,
                         error);
    }
    status = status ? status : add_directions(sheet, step, builder, error);
  }
  free(first_bpms);
  return status;
}
