#include "offline/exports/chart_cairo.h"

#include "offline/pictures/drawing_cairo.h"

enum {
  RIGHT = CP_PLOT_LEFT + CP_PLOT_WIDTH,
  LINE_HEIGHT = 26,
  SWATCH = 16,
};

typedef struct {
  double red, green, blue;
} Colour;

typedef struct {
  double top, height;
  Colour colour;
} Panel;

// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
static const Panel PANELS[CP_CURVES] = {{CP_PLOT_TOP, 430, {0, 0.45, 0.70}},
                                        {CP_PLOT_TOP + 450, 200, {0.84, 0.37, 0}},
                                        {CP_PLOT_TOP + 670, 90, {0, 0.62, 0.45}}};
static const Colour GRID = {0.89, 0.89, 0.89};
static const Colour LEAP = {0.6, 0.6, 0.6};

static const struct {
  CpState state;
  const char* name;
  Colour colour;
} SHADES[] = {{CP_PAUSED, "Paused", {0.91, 0.92, 0.95}},
              {CP_SEARCHING, "Searching", {0.99, 0.88, 0.84}}};

static void use(cairo_t* pen, Colour colour, double opacity) {
  cairo_set_source_rgba(pen, colour.red, colour.green, colour.blue, opacity);
}

static double x_of(const CpChart* chart, double point) {
  return CP_PLOT_LEFT + CP_PLOT_WIDTH * point / (double)chart->count;
}

static double y_of(const CpChart* chart, CpCurve curve, double value) {
  return PANELS[curve].top + PANELS[curve].height * (1 - cp_axis_share(&chart->axes[curve], value));
}

// Shades the times spent in each state, with a legend for those that occur.
static void shade_states(cairo_t* pen, const CpChart* chart) {
  double legend_y = CP_PLOT_TOP;
  for (size_t shade = 0; shade < sizeof SHADES / sizeof *SHADES; ++shade) {
    for (size_t i = 0; i < chart->count; ++i) {
      for (int curve = 0; curve < CP_CURVES && chart->points[i].state == SHADES[shade].state;
           ++curve) {
        const double left = round(x_of(chart, (double)i));
        cairo_rectangle(pen, left, PANELS[curve].top, round(x_of(chart, (double)i + 1)) - left,
                        PANELS[curve].height);
      }
    }
    if (cairo_has_current_point(pen)) {
      cairo_rectangle(pen, RIGHT + SWATCH, legend_y, SWATCH, SWATCH);
      use(pen, SHADES[shade].colour, 1);
      cairo_fill(pen);
      cp_draw_use_ink(pen);
      cp_draw_text(pen, SHADES[shade].name, RIGHT + 2.5 * SWATCH, legend_y + SWATCH / 2.0, 0, 0);
      cairo_new_path(pen);
      legend_y += LINE_HEIGHT;
    }
  }
}

static void draw_grid(cairo_t* pen, const CpChart* chart, CpCurve curve) {
  double ticks[CP_MAX_TICKS];
  for (int i = cp_find_ticks(&chart->axes[curve], ticks); i-- > 0;) {
    cairo_move_to(pen, CP_PLOT_LEFT, floor(y_of(chart, curve, ticks[i])) + 0.5);
    cairo_rel_line_to(pen, CP_PLOT_WIDTH, 0);
  }
  for (int i = cp_find_ticks(&chart->time, ticks); i-- > 0;) {
    const double x = CP_PLOT_LEFT + CP_PLOT_WIDTH * cp_axis_share(&chart->time, ticks[i]);
    cairo_move_to(pen, floor(x) + 0.5, PANELS[curve].top);
    cairo_rel_line_to(pen, 0, PANELS[curve].height);
  }
  use(pen, GRID, 1);
  cairo_stroke(pen);
}

// Joins either the points between which the player leapt, or the others.
static void trace(cairo_t* pen, const CpChart* chart, CpCurve curve, bool is_for_leaps) {
  bool is_down = false;
  for (size_t i = 0; i < chart->count; ++i) {
    const CpChartPoint* const point = &chart->points[i];
    const bool is_joined = is_down && (point->is_leap && curve == CP_CURVE_BAR) == is_for_leaps;
    is_down = !isnan(point->values[curve]);
    if (is_down) {
      (is_joined ? cairo_line_to : cairo_move_to)(pen, x_of(chart, (double)i + 0.5),
                                                  y_of(chart, curve, point->values[curve]));
    }
  }
}

static void draw_curve(cairo_t* pen, const CpChart* chart, CpCurve curve) {
  cairo_save(pen);
  cairo_rectangle(pen, CP_PLOT_LEFT, PANELS[curve].top, CP_PLOT_WIDTH, PANELS[curve].height);
  cairo_clip(pen);
  trace(pen, chart, curve, true);
  use(pen, LEAP, 1);
  cairo_set_dash(pen, (const double[]){4}, 1, 0);
  cairo_stroke(pen);
  cairo_set_dash(pen, NULL, 0, 0);

  trace(pen, chart, curve, false);
  use(pen, PANELS[curve].colour, 1);
  cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width(pen, curve == CP_CURVE_BAR ? 2.5 : 1.5);
  cairo_stroke_preserve(pen);
  if (curve == CP_CURVE_CONFIDENCE) {
    cairo_line_to(pen, RIGHT, y_of(chart, curve, 0));
    cairo_line_to(pen, CP_PLOT_LEFT, y_of(chart, curve, 0));
    use(pen, PANELS[curve].colour, 0.25);
    cairo_fill(pen);
  }
  cairo_new_path(pen);
  cairo_restore(pen);
}

// Each goes below and right of its point, where a rising line is not, unless the last is there.
static void draw_marks(cairo_t* pen, const CpChart* chart) {
  double taken_x = 0;
  double taken_y = 0;
  for (size_t i = 0; i < chart->count; ++i) {
    const CpChartPoint* const point = &chart->points[i];
    const double x = x_of(chart, (double)i + 0.5);
    const double y = y_of(chart, CP_CURVE_BAR, point->values[CP_CURVE_BAR]);
    if (point->mark && !isnan(y) && (x > taken_x || fabs(y - taken_y) > LINE_HEIGHT)) {
      cairo_new_path(pen);
      cairo_arc(pen, x, y, 4, 0, 2 * M_PI);
      cairo_fill(pen);
      cp_draw_text(pen, point->mark, x + 8, y + 12, 0, 0);
      cairo_get_current_point(pen, &taken_x, &taken_y);
      taken_y = y;
    }
  }
}

// Upright, since a concert leaves each name little width.
static void draw_pieces(cairo_t* pen, const CpChart* chart) {
  const Panel* const panel = &PANELS[CP_CURVE_BAR];
  cairo_save(pen);
  cairo_rectangle(pen, CP_PLOT_LEFT, panel->top, CP_PICTURE_WIDTH, panel->height);
  cairo_clip(pen);
  double taken_x = 0;
  for (size_t i = 0; i < chart->count; ++i) {
    const double x = x_of(chart, (double)i);
    if (chart->points[i].piece && x > taken_x) {
      cp_draw_text(pen, chart->points[i].piece, x + 12, panel->top + 8, 0, M_PI_2);
      taken_x = x + SWATCH;
    }
  }
  cairo_restore(pen);
}

static void paint(cairo_t* pen, const void* subject) {
  const CpChart* const chart = subject;
  shade_states(pen, chart);
  for (CpCurve curve = 0; curve < CP_CURVES; ++curve) {
    const double bottom = PANELS[curve].top + PANELS[curve].height;
    draw_grid(pen, chart, curve);
    draw_curve(pen, chart, curve);
    cp_draw_use_ink(pen);
    cairo_rectangle(pen, CP_PLOT_LEFT - 0.5, PANELS[curve].top - 0.5, CP_PLOT_WIDTH + 1,
                    PANELS[curve].height + 1);
    cairo_stroke(pen);
    cp_draw_axis(pen, &chart->axes[curve],
                 (CpEdge){CP_PLOT_LEFT - 1, bottom, 0, -PANELS[curve].height, -1, 0, 76});
  }
  cp_draw_axis(pen, &chart->time,
               (CpEdge){CP_PLOT_LEFT, CP_PLOT_TOP + CP_PLOT_HEIGHT, CP_PLOT_WIDTH, 0, 0, 1, 52});
  draw_marks(pen, chart);
  draw_pieces(pen, chart);
  cp_draw_heading(pen, chart->title, chart->caption);
}

static CpStatus draw(const CpChart* chart, FILE* stream, const char* path, CpError* error) {
  return cp_draw_png(paint, chart, stream, path, error);
}

CP_API const CpCharter cp_cairo_charter = {draw};
