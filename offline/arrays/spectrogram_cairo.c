#include "offline/arrays/spectrogram_cairo.h"

#include "offline/pictures/drawing_cairo.h"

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

static void paint(cairo_t* pen, const void* subject) {
  const CpPlot* const plot = subject;
  paint_cells(cairo_get_target(pen), plot);
  cairo_rectangle(pen, CP_PLOT_LEFT - 0.5, CP_PLOT_TOP - 0.5, CP_PLOT_WIDTH + 1,
                  CP_PLOT_HEIGHT + 1);
  cairo_rectangle(pen, BAR_LEFT - 0.5, CP_PLOT_TOP - 0.5, BAR_WIDTH + 1, CP_PLOT_HEIGHT + 1);
  cairo_stroke(pen);
  cp_draw_axis(pen, &plot->x, (CpEdge){CP_PLOT_LEFT, BOTTOM, CP_PLOT_WIDTH, 0, 0, 1, 52});
  cp_draw_axis(pen, &plot->y, (CpEdge){CP_PLOT_LEFT - 1, BOTTOM, 0, -CP_PLOT_HEIGHT, -1, 0, 92});
  cp_draw_axis(pen, &plot->colour,
               (CpEdge){BAR_LEFT + BAR_WIDTH, BOTTOM, 0, -CP_PLOT_HEIGHT, 1, 0, 76});
  cp_draw_heading(pen, plot->title, plot->caption);
}

static CpStatus draw(const CpPlot* plot, FILE* stream, const char* path, CpError* error) {
  return cp_draw_png(paint, plot, stream, path, error);
}

CP_API const CpPlotter cp_cairo_plotter = {draw};
