#include "offline/spectrogram_cairo.h"

#include "base/error.h"

#include <cairo.h>
#include <stdint.h>

/// Samples of Inferno, by Smith and van der Walt (CC0), whose lightness rises evenly.
static const uint8_t COLOURS[][3] = {
    {0, 0, 4},      {11, 7, 36},    {33, 12, 74},   {61, 9, 101},    {87, 16, 110},  {113, 25, 110},
    {138, 34, 106}, {163, 44, 97},  {188, 55, 84},  {208, 69, 69},   {227, 89, 51},  {241, 113, 31},
    {249, 140, 10}, {252, 170, 15}, {249, 201, 50}, {242, 232, 101}, {252, 255, 164}};

enum {
  N_COLOURS = sizeof COLOURS / sizeof *COLOURS,
  BLANK = 0x808080,
  RIGHT = CP_PLOT_LEFT + CP_PLOT_WIDTH,
  BOTTOM = CP_PLOT_TOP + CP_PLOT_HEIGHT,
  BAR_LEFT = RIGHT + 24,
  BAR_WIDTH = 24,
  TICK = 6,
  MAX_TICKS = 16,
  TEXT_SIZE = 17,
  TITLE_SIZE = 22,
  TITLE_WIDTH = 900,
};

static uint32_t colour_at(double share) {
  if (isnan(share)) {
    return BLANK;
  }
  const double place = (share < 0 ? 0 : share > 1 ? 1 : share) * (N_COLOURS - 1);
  const int stop = place < N_COLOURS - 1 ? (int)place : N_COLOURS - 2;
  uint32_t colour = 0;
  for (int channel = 0; channel < 3; ++channel) {
    const int rise = COLOURS[stop + 1][channel] - COLOURS[stop][channel];
    colour = colour << 8U | (uint32_t)(COLOURS[stop][channel] + rise * (place - stop) + 0.5);
  }
  return colour;
}

static void paint_cells(cairo_surface_t* surface, const CpPlot* plot) {
  cairo_surface_flush(surface);
  uint32_t* const pixels = (uint32_t*)cairo_image_surface_get_data(surface);
  const int pitch = cairo_image_surface_get_stride(surface) / (int)sizeof *pixels;
  for (int y = 0; y < CP_PLOT_HEIGHT; ++y) {
    uint32_t* const line = pixels + (CP_PLOT_TOP + y) * pitch;
    const float* const row = plot->cells + (size_t)y * plot->n_columns;
    for (size_t x = 0; x < CP_PLOT_WIDTH; ++x) {
      const float cell = row[(2 * x + 1) * plot->n_columns / (2 * CP_PLOT_WIDTH)];
      line[CP_PLOT_LEFT + x] = colour_at(cp_axis_share(&plot->colour, cell));
    }
    for (int x = 0; x < BAR_WIDTH; ++x) {
      line[BAR_LEFT + x] = colour_at(1 - (y + 0.5) / CP_PLOT_HEIGHT);
    }
  }
  cairo_surface_mark_dirty(surface);
}

/// Writes text level with the point, which lies at `anchor` of its width.
static void put_text(cairo_t* pen, const char* text, double x, double y, double anchor,
                     double angle) {
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text, &extents);
  cairo_save(pen);
  cairo_translate(pen, x, y);
  cairo_rotate(pen, angle);
  cairo_move_to(pen, round(-anchor * extents.x_advance), round(0.35 * TEXT_SIZE));
  cairo_show_text(pen, text);
  cairo_restore(pen);
}

/// The `rank`th of ... 0.5, 1, 2, 5, 10 ..., where 1 has rank 0.
static double round_number(int rank) {
  const int decade = (int)floor(rank / 3.0);
  return (const double[]){1, 2, 5}[rank - 3 * decade] * pow(10, decade);
}

static int rank_above(double value) {
  int rank = 3 * (int)floor(log10(value));
  while (round_number(rank) < value) {
    ++rank;
  }
  return rank;
}

/// Finds round values on an axis, and returns how many.
static int find_ticks(const CpAxis* axis, double* ticks) {
  const double step = round_number(rank_above((axis->high - axis->low) / (MAX_TICKS - 2)));
  int count = 0;
  for (; count < MAX_TICKS; ++count) {
    ticks[count] = axis->is_logarithmic ? round_number(rank_above(axis->low) + count)
                                        : (ceil(axis->low / step) + count) * step;
    if (ticks[count] > axis->high + 1e-6 * step) {
      break;
    }
  }
  return count;
}

/// Where an axis starts, how far it runs, and which way its ticks point.
typedef struct {
  double x, y, run_x, run_y, out_x, out_y;
  double label_distance;
} Edge;

static void draw_axis(cairo_t* pen, const CpAxis* axis, Edge edge) {
  double ticks[MAX_TICKS];
  const int n_ticks = find_ticks(axis, ticks);
  for (int i = 0; i < n_ticks; ++i) {
    const double share = cp_axis_share(axis, ticks[i]);
    const double x = floor(edge.x + share * edge.run_x) + 0.5; // On a pixel's middle, for sharpness
    const double y = floor(edge.y + share * edge.run_y) + 0.5;
    cairo_move_to(pen, x, y);
    cairo_rel_line_to(pen, TICK * edge.out_x, TICK * edge.out_y);
    cairo_stroke(pen);
    char text[32];
    snprintf(text, sizeof text, "%.9g", ticks[i]);
    put_text(pen, text, x + 2 * TICK * edge.out_x, y + 3 * TICK * edge.out_y, (1 - edge.out_x) / 2,
             0);
  }
  put_text(pen, axis->label, edge.x + edge.run_x / 2 + edge.label_distance * edge.out_x,
           edge.y + edge.run_y / 2 + edge.label_distance * edge.out_y, 0.5,
           atan2(edge.run_y, edge.run_x));
}

static void annotate(cairo_t* pen, const CpPlot* plot) {
  cairo_set_source_rgb(pen, 0.15, 0.15, 0.15);
  cairo_set_line_width(pen, 1);
  cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(pen, TEXT_SIZE);
  cairo_rectangle(pen, CP_PLOT_LEFT - 0.5, CP_PLOT_TOP - 0.5, CP_PLOT_WIDTH + 1,
                  CP_PLOT_HEIGHT + 1);
  cairo_rectangle(pen, BAR_LEFT - 0.5, CP_PLOT_TOP - 0.5, BAR_WIDTH + 1, CP_PLOT_HEIGHT + 1);
  cairo_stroke(pen);
  draw_axis(pen, &plot->x, (Edge){CP_PLOT_LEFT, BOTTOM, CP_PLOT_WIDTH, 0, 0, 1, 52});
  draw_axis(pen, &plot->y, (Edge){CP_PLOT_LEFT - 1, BOTTOM, 0, -CP_PLOT_HEIGHT, -1, 0, 92});
  draw_axis(pen, &plot->colour, (Edge){BAR_LEFT + BAR_WIDTH, BOTTOM, 0, -CP_PLOT_HEIGHT, 1, 0, 76});
  put_text(pen, plot->caption, RIGHT, 0.6 * CP_PLOT_TOP, 1, 0);
  cairo_rectangle(pen, CP_PLOT_LEFT, 0, TITLE_WIDTH, CP_PLOT_TOP);
  cairo_clip(pen);
  cairo_set_font_size(pen, TITLE_SIZE);
  put_text(pen, plot->title, CP_PLOT_LEFT, 0.6 * CP_PLOT_TOP, 0, 0);
}

static cairo_status_t write_bytes(void* stream, const unsigned char* bytes, unsigned count) {
  fwrite(bytes, 1, count, stream);
  return CAIRO_STATUS_SUCCESS; // The stream's owner finds any error, with its cause
}

static CpStatus draw(const CpPlot* plot, FILE* stream, const char* path, CpError* error) {
  cairo_surface_t* const surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, CP_PICTURE_WIDTH, CP_PICTURE_HEIGHT);
  cairo_t* const pen = cairo_create(surface);
  if (cairo_status(pen) == CAIRO_STATUS_SUCCESS) {
    cairo_set_source_rgb(pen, 1, 1, 1);
    cairo_paint(pen);
    paint_cells(surface, plot);
    annotate(pen, plot);
  }
  cairo_status_t status = cairo_status(pen);
  if (status == CAIRO_STATUS_SUCCESS) {
    status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
  }
  cairo_destroy(pen);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    return CP_FAIL(error, CP_ERR_IO, "%s: cannot be drawn: %s", path,
                   cairo_status_to_string(status));
  }
  return CP_OK;
}

CP_API const CpPlotter cp_cairo_plotter = {draw};
