#include "offline/exports/picture.h"

#include "base/error.h"
#include "base/plugin.h"
#include "base/quarters.h"
#include "base/search.h"
#include "io/printable.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAX_POINTS = 4 * CP_PLOT_WIDTH
};

static const double LEAP_QUARTERS = 4;   // Between two hops
static const double STRAY_SHARE = 0.005; // Of the tempi, that may lie beyond each end of their axis

struct CpPortrait {
  const CpCharter* charter;
  const CpRepertoire* repertoire;
  CpEstimate last;
  int last_bar;
  size_t n_hops, point_hops;
  CpChartPoint points[MAX_POINTS];
  float tempi[MAX_POINTS];
};

CpStatus cp_portrait_new(const CpRepertoire* repertoire, CpPortrait** portrait, CpError* error) {
  const CpCharter* const charter = cp_plugin_find("cairo", "cp_cairo_charter", error);
  if (!charter) {
    return CP_ERR_IO;
  }
  if (!(*portrait = calloc(1, sizeof **portrait))) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the picture");
  }
  (*portrait)->charter = charter;
  (*portrait)->repertoire = repertoire;
  (*portrait)->point_hops = 1;
  return CP_OK;
}

void cp_portrait_free(CpPortrait* portrait) {
  free(portrait);
}

// A point stands for several hops: the last of them, with the least confidence of any.
static CpChartPoint merge(CpChartPoint earlier, CpChartPoint later) {
  later.values[CP_CURVE_CONFIDENCE] =
      fminf(earlier.values[CP_CURVE_CONFIDENCE], later.values[CP_CURVE_CONFIDENCE]);
  later.is_leap |= earlier.is_leap;
  later.piece = later.piece ? later.piece : earlier.piece;
  later.mark = earlier.mark ? earlier.mark : later.mark;
  return later;
}

// The mark that has just been reached, or NULL.
static const char* find_mark(const CpPortrait* portrait, const CpEstimate* estimate,
                             bool has_leapt) {
  const CpScore* const score = portrait->repertoire->scores[estimate->piece];
  const double since =
      has_leapt ? estimate->onset_quarter - CP_SAME_QUARTER : portrait->last.quarter;
  const size_t next = CP_FIRST_ABOVE(score->markers, score->n_markers, quarter, since);
  const bool is_reached =
      next < score->n_markers && score->markers[next].quarter <= estimate->quarter;
  return is_reached ? score->markers[next].text : NULL;
}

void cp_portrait_add(CpPortrait* portrait, const CpEstimate* estimate) {
  CpChartPoint point = {{NAN, NAN, (float)estimate->confidence}, .state = estimate->state};
  if (estimate->state != CP_WAITING) {
    const CpScore* const score = portrait->repertoire->scores[estimate->piece];
    const CpPlace place = cp_score_place(score, estimate->quarter);
    point.values[CP_CURVE_BAR] =
        (float)(place.bar + (place.beat - 1) / cp_score_bar_at(score, estimate->quarter)->beats);
    point.values[CP_CURVE_BPM] = estimate->state == CP_FOLLOWING ? (float)estimate->bpm : NAN;
    char* const* const names = portrait->repertoire->names;
    const bool is_new =
        portrait->last.state == CP_WAITING || estimate->piece != portrait->last.piece;
    point.is_leap = is_new || abs(place.bar - portrait->last_bar) > 1 ||
                    fabs(estimate->quarter - portrait->last.quarter) > LEAP_QUARTERS;
    point.piece = is_new && names ? names[estimate->piece] : NULL;
    point.mark = find_mark(portrait, estimate, point.is_leap);
    portrait->last_bar = place.bar;
  }
  portrait->last = *estimate;

  CpChartPoint* const points = portrait->points;
  if (portrait->n_hops == MAX_POINTS * portrait->point_hops) {
    for (size_t i = 0; i < MAX_POINTS / 2; ++i) {
      points[i] = merge(points[2 * i], points[2 * i + 1]);
    }
    portrait->point_hops *= 2;
  }
  CpChartPoint* const slot = &points[portrait->n_hops / portrait->point_hops];
  *slot = portrait->n_hops++ % portrait->point_hops ? merge(*slot, point) : point;
}

static void fit_axes(CpChart* chart, float* tempi) {
  double lowest = NAN;
  double highest = NAN;
  size_t count = 0;
  for (const CpChartPoint* point = chart->points; point < chart->points + chart->count; ++point) {
    lowest = fmin(lowest, point->values[CP_CURVE_BAR]);
    highest = fmax(highest, point->values[CP_CURVE_BAR]);
    if (!isnan(point->values[CP_CURVE_BPM])) {
      tempi[count++] = point->values[CP_CURVE_BPM];
    }
  }
  qsort(tempi, count, sizeof *tempi, cp_compare_floats);
  const size_t strays = (size_t)(STRAY_SHARE * (double)count);
  const double margin = fmax(0.06 * (highest - lowest), 0.25);
  chart->axes[CP_CURVE_BAR] = (CpAxis){"Bar", isnan(lowest) ? 0 : lowest - margin,
                                       isnan(highest) ? 1 : highest + margin, .is_whole = true};
  chart->axes[CP_CURVE_BPM] =
      (CpAxis){"Quarters a minute", count ? 0.85 * tempi[strays] : 60,
               count ? 1.1 * tempi[count - 1 - strays] : 120, .max_ticks = 7};
  chart->axes[CP_CURVE_CONFIDENCE] = (CpAxis){"Confidence", 0, 1.08, .max_ticks = 3};
}

CpStatus cp_portrait_draw(CpPortrait* portrait, const char* audio_path, double length_s,
                          const char* verb, const CpWholeFile* file, CpError* error) {
  const CpRepertoire* const repertoire = portrait->repertoire;
  char* const name = cp_printable_new(basename(audio_path));
  char* title = NULL;
  const char* const piece = repertoire->names ? "" : repertoire->scores[0]->title;
  if (!name || asprintf(&title, "%s%s%s", name, *piece ? ": " : "", piece) < 0) {
    free(name);
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", file->path);
  }
  CpChart chart = {title, verb, cp_time_axis(0, fmax(length_s, 0.01)), .points = portrait->points,
                   .count = (portrait->n_hops + portrait->point_hops - 1) / portrait->point_hops};
  fit_axes(&chart, portrait->tempi);
  const CpStatus status = portrait->charter->draw(&chart, file->stream, file->path, error);
  free(title);
  free(name);
  return status;
}
