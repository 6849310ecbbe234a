#include "offline/arrays/spectrogram_picture.h"

#include "base/error.h"
#include "io/plugin.h"
#include "io/printable.h"
#include "io/whole_file.h"
#include "offline/arrays/spectrogram_cairo.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  MIN_SEGMENT = 16,
  MAX_SEGMENT = 1 << 16,
  MIN_RANGE_DB = 30,
  MAX_RANGE_DB = 90,
  ROWS_AT_ONCE = 8,
  LOG_STRETCH = 4, // A logarithmic axis spreads the low bins, so it wants more of them
};

static const double MAX_DECADES = 3;
static const double DARKEST_SHARE = 0.002; // Of the cells, which may fall below the colours

typedef struct {
  CpPlot plot;
  size_t n_bins, n_frames;
  double bin_hz;
  float* cells; ///< The plot's: first sums of powers, and in the end decibels
} Canvas;

static double top_hz(const CpPictureOptions* options, double rate_hz) {
  return options->max_hz > 0 ? fmin(options->max_hz, rate_hz / 2) : rate_hz / 2;
}

int cp_picture_segment(const CpPictureOptions* options, size_t n_samples, double rate_hz) {
  const double bin_a_row = CP_PLOT_HEIGHT * rate_hz / top_hz(options, rate_hz) *
                           (options->is_logarithmic ? LOG_STRETCH : 1);
  const double segment_a_column = (double)n_samples / CP_PLOT_WIDTH;
  // A tapered segment blurs half its length but two bins, hence the factor.
  const double balanced = fmin(2 * sqrt(bin_a_row * segment_a_column), M_SQRT2 * bin_a_row);
  const double segment = exp2(round(log2(fmin(fmax(balanced, MIN_SEGMENT), MAX_SEGMENT))));
  return (int)fmin(segment, exp2(floor(log2((double)n_samples))));
}

int cp_picture_overlap(size_t n_samples, int segment) {
  const size_t hop = MIN(n_samples / CP_PLOT_WIDTH, (size_t)segment / 2);
  return segment - MAX((int)hop, 1);
}

/// The first frame of a column.
static size_t column_start(const Canvas* canvas, size_t column) {
  return (column * canvas->n_frames + canvas->plot.n_columns - 1) / canvas->plot.n_columns;
}

static void add_bin(const Canvas* canvas, const CpSpectrogramPiece* piece, size_t bin, float weight,
                    float* row) {
  const float* const powers = piece->levels + bin * piece->n_frames;
  size_t column = piece->first * canvas->plot.n_columns / canvas->n_frames;
  for (size_t start = 0; start < piece->n_frames; ++column) {
    const size_t end = MIN(column_start(canvas, column + 1) - piece->first, piece->n_frames);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t frame = start; frame < end; ++frame) {
      sum += powers[frame];
    }
    row[column] += weight * sum;
    start = end;
  }
}

/// A row weighs bins by a triangle, which averages where they are dense and interpolates elsewhere.
static void add_row(const Canvas* canvas, const CpSpectrogramPiece* piece, int row) {
  const CpAxis* const axis = &canvas->plot.y;
  const double high = cp_axis_value(axis, 1 - (double)row / CP_PLOT_HEIGHT) / canvas->bin_hz;
  const double low = cp_axis_value(axis, 1 - (row + 1.0) / CP_PLOT_HEIGHT) / canvas->bin_hz;
  const double middle = (low + high) / 2;
  const double reach = fmax(high - low, 1);
  const size_t first = (size_t)fmax(floor(middle - reach) + 1, 0);
  const size_t end = MIN((size_t)ceil(middle + reach), canvas->n_bins);
  double total = 0;
  for (size_t bin = first; bin < end; ++bin) {
    total += reach - fabs((double)bin - middle);
  }
  for (size_t bin = first; bin < end; ++bin) {
    add_bin(canvas, piece, bin, (float)((reach - fabs((double)bin - middle)) / total),
            canvas->cells + (size_t)row * canvas->plot.n_columns);
  }
}

typedef struct {
  const Canvas* canvas;
  const CpSpectrogramPiece* piece;
} Addition;

static void add_rows(void* context, CpPiece rows) {
  const Addition* const addition = context;
  for (size_t row = rows.first; row < rows.end; ++row) {
    add_row(addition->canvas, addition->piece, (int)row);
  }
}

static CpStatus add_piece(void* canvas, const CpSpectrogramPiece* piece, CpError* error) {
  (void)error;
  cp_share_work(CP_PLOT_HEIGHT, ROWS_AT_ONCE, add_rows, &(Addition){canvas, piece});
  return CP_OK;
}

/// Turns the sums into decibels, and returns the highest finite level.
static float finish_cells(const Canvas* canvas) {
  float highest = CP_SPECTROGRAM_FLOOR_DB;
  float* cell = canvas->cells;
  for (int row = 0; row < CP_PLOT_HEIGHT; ++row) {
    for (size_t column = 0; column < canvas->plot.n_columns; ++column, ++cell) {
      const size_t count = column_start(canvas, column + 1) - column_start(canvas, column);
      const float level = 10 * log10f(*cell / (float)count);
      *cell = level < CP_SPECTROGRAM_FLOOR_DB ? CP_SPECTROGRAM_FLOOR_DB : level; // Keeps NaN
      highest = isfinite(*cell) ? MAX(highest, *cell) : highest;
    }
  }
  return highest;
}

/// A span of colours that reaches down to nearly all the cells.
static int suited_range_db(const CpPlot* plot, double top_db) {
  const size_t n_cells = plot->n_columns * CP_PLOT_HEIGHT;
  size_t counts[MAX_RANGE_DB + 1] = {0};
  for (size_t i = 0; i < n_cells; ++i) {
    if (isfinite(plot->cells[i])) {
      ++counts[(int)fmin(ceil(top_db - plot->cells[i]), MAX_RANGE_DB)];
    }
  }
  int range_db = MAX_RANGE_DB;
  size_t n_below = counts[range_db];
  while (range_db > MIN_RANGE_DB && (double)n_below < DARKEST_SHARE * (double)n_cells) {
    n_below += counts[--range_db];
  }
  return range_db;
}

static CpAxis time_axis(const CpSpectrogram* plan, size_t n_frames, bool has_rate) {
  const double first_s = cp_spectrogram_time_s(plan, 0);
  const double hop_s = cp_spectrogram_time_s(plan, 1) - first_s;
  const double end_s = first_s + ((double)n_frames - 0.5) * hop_s;
  const double start_s = first_s - hop_s / 2;
  return has_rate ? cp_time_axis(start_s, end_s)
                  : (CpAxis){"Time (samples)", start_s, end_s, .is_logarithmic = false};
}

static CpAxis frequency_axis(const CpSpectrogram* plan, const CpPictureOptions* options) {
  const double high_hz = top_hz(options, cp_spectrogram_options(plan)->rate_hz);
  const double lowest_hz = fmin(2 * cp_spectrogram_frequency_hz(plan, 1), high_hz / 10);
  return (CpAxis){options->has_rate ? "Frequency (Hz)" : "Frequency (cycles a sample)",
                  options->is_logarithmic ? fmax(lowest_hz, high_hz / pow(10, MAX_DECADES)) : 0,
                  high_hz, .is_logarithmic = options->is_logarithmic};
}

static CpAxis level_axis(const CpPlot* plot, CpScaling scaling, const CpPictureOptions* options,
                         double top_db) {
  const double range_db = options->range_db > 0 ? options->range_db : suited_range_db(plot, top_db);
  const double low_db = fmax(top_db - range_db, CP_SPECTROGRAM_FLOOR_DB);
  const char* const label = scaling != CP_SCALING_DENSITY ? "Power (dB)"
                            : options->has_rate           ? "Power density (dB/Hz)"
                                                          : "Power density (dB)";
  return (CpAxis){label, low_db, low_db + range_db, .is_logarithmic = false};
}

static CpStatus draw(const CpPlotter* plotter, const CpPlot* plot, const char* path,
                     CpError* error) {
  CpWholeFile file;
  const CpStatus status = cp_whole_file_open(path, &file, error);
  file.skips_sync = true;
  return status != CP_OK
             ? status
             : cp_whole_file_close(&file, plotter->draw(plot, file.stream, path, error), error);
}

CpStatus cp_picture_save(const CpSignal* signal, const CpPictureOptions* options, const char* path,
                         CpError* error) {
  const CpPlotter* const plotter = cp_plugin_find("cairo", "cp_cairo_plotter", error);
  if (!plotter) {
    return CP_ERR_IO;
  }
  const CpSpectrogramOptions* const settled = cp_spectrogram_options(signal->plan);
  const size_t n_frames = cp_spectrogram_frames(signal->plan, signal->n_samples);
  const size_t n_columns = MIN(n_frames, (size_t)CP_PLOT_WIDTH);
  float* const cells = calloc(n_columns * CP_PLOT_HEIGHT, sizeof *cells);
  char* const title = cp_printable_new(basename(signal->path));
  char caption[128];
  snprintf(caption, sizeof caption, "segment %d, overlap %d, FFT %d", settled->segment,
           settled->overlap, settled->fft_size);
  Canvas canvas = {.plot = {.title = title,
                            .caption = caption,
                            .x = time_axis(signal->plan, n_frames, options->has_rate),
                            .y = frequency_axis(signal->plan, options),
                            .n_columns = n_columns,
                            .cells = cells},
                   .n_bins = cp_spectrogram_bins(signal->plan),
                   .n_frames = n_frames,
                   .bin_hz = cp_spectrogram_frequency_hz(signal->plan, 1),
                   .cells = cells};
  CpStatus status = cells && title ? cp_signal_stream(signal, add_piece, &canvas, error)
                                   : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    canvas.plot.colour =
        level_axis(&canvas.plot, settled->scaling, options, ceilf(finish_cells(&canvas)));
    status = draw(plotter, &canvas.plot, path, error);
  }
  free(title);
  free(cells);
  return status;
}
