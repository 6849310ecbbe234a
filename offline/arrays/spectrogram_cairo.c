#include "offline/arrays/spectrogram_cairo.h"

#include "base/vector_math.h"
#include "offline/pictures/drawing_cairo.h"

/// Samples of Inferno, by Smith and van der Walt (CC0), whose lightness rises evenly.
static const uint8_t COLOURS[][3] = {
    {0, 0, 4},      {11, 7, 36},    {33, 12, 74},   {61, 9, 101},    {87, 16, 110},  {113, 25, 110},
    {138, 34, 106}, {163, 44, 97},  {188, 55, 84},  {208, 69, 69},   {227, 89, 51},  {241, 113, 31},
    {249, 140, 10}, {252, 170, 15}, {249, 201, 50}, {242, 232, 101}, {252, 255, 164}};

enum {
  N_COLOURS = sizeof COLOURS / sizeof *COLOURS,
  BLANK = CP_PALETTE_COLOURS - 1, // The palette's last colour, after the levels'
  BLANK_GREY = 128,
  RIGHT = CP_PLOT_LEFT + CP_PLOT_WIDTH,
  BOTTOM = CP_PLOT_TOP + CP_PLOT_HEIGHT,
  BAR_LEFT = RIGHT + 24,
  BAR_WIDTH = 24,
};

static void make_palette(uint8_t palette[CP_PALETTE_COLOURS][3]) {
  for (int i = 0; i < BLANK; ++i) {
    const double place = (i + 0.5) / BLANK * (N_COLOURS - 1);
    const int stop = (int)place;
    for (int channel = 0; channel < 3; ++channel) {
      const int rise = COLOURS[stop + 1][channel] - COLOURS[stop][channel];
      palette[i][channel] = (uint8_t)lround(COLOURS[stop][channel] + rise * (place - stop));
    }
  }
  memset(palette[BLANK], BLANK_GREY, sizeof *palette);
}

CP_VECTORISED static void fill(uint8_t* row, int y, const void* subject) {
  const CpPlot* const plot = subject;
  const int plot_y = y - CP_PLOT_TOP;
  if (plot_y < 0 || plot_y >= CP_PLOT_HEIGHT) {
    return;
  }
  const int n_columns = (int)plot->n_columns;
  const float* const cells = plot->cells + (size_t)plot_y * plot->n_columns;
  const float low = (float)plot->colour.low;
  const float slope = (float)(BLANK / (plot->colour.high - plot->colour.low));
#pragma omp simd
  for (int x = 0; x < CP_PLOT_WIDTH; ++x) {
    const float cell = cells[(2 * x + 1) * n_columns / (2 * CP_PLOT_WIDTH)];
    const int index = (int)cp_clamp((cell - low) * slope, 0, BLANK - 1);
    row[CP_PLOT_LEFT + x] = (uint8_t)(isnan(cell) ? BLANK : index);
  }
  memset(row + BAR_LEFT, (CP_PLOT_HEIGHT - 1 - plot_y) * BLANK / CP_PLOT_HEIGHT, BAR_WIDTH);
}

static void paint(cairo_t* pen, const void* subject) {
  const CpPlot* const plot = subject;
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
  uint8_t palette[CP_PALETTE_COLOURS][3];
  make_palette(palette);
  return cp_drawing_write(&(CpDrawing){paint, palette, fill, plot}, stream, path, error);
}

CP_API const CpPlotter cp_cairo_plotter = {draw};
