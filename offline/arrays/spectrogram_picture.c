#include "offline/arrays/spectrogram_picture.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/plugin.h"
#include "base/vector_math.h"
#include "io/printable.h"
#include "io/whole_file.h"
#include "offline/arrays/spectrogram_cairo.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  MIN_SEGMENT = 16,
  MAX_SEGMENT = 1 << 16,
  MIN_RANGE_DB = 30,
  MAX_RANGE_DB = 90,
  CORE_PIECE_VALUES = 1 << 17, // They stay in its cache
  MIN_PIECE_FRAMES = 16,       // For vectors
  RUN_FRAMES = 256,            // That a row weighs at a time, on the stack
  ROWS_AT_ONCE = 32,
  RANGE_STRIDE = 7, // So few cells are enough to choose the range by
  LOG_STRETCH = 4,  // A logarithmic axis spreads the low bins, so it wants more of them
};

static const double MAX_DECADES = 3;
static const double DARKEST_SHARE = 0.002; // Of the cells, which may fall below the colours

/// A row weighs bins by a triangle, which averages where they are dense and interpolates elsewhere.
typedef struct {
  size_t first, end;
  double middle, reach; ///< In bins
  double scale;         ///< Makes the weights sum to 1
} Row;

typedef struct {
  CpPlot plot;
  float* cells; ///< The plot's: first sums of powers, and in the end decibels
  size_t n_frames;
  size_t starts[CP_PLOT_WIDTH + 1]; ///< The first frame of each column
  Row rows[CP_PLOT_HEIGHT];
  const CpSpectrogramPiece* piece;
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

static double weight_of(const Row* row, size_t bin) {
  return row->scale * (row->reach - fabs((double)bin - row->middle));
}

static void lay_out(Canvas* canvas, const CpSpectrogram* plan) {
  const CpPlot* const plot = &canvas->plot;
  for (size_t column = 0; column <= plot->n_columns; ++column) {
    canvas->starts[column] = howmany(column * canvas->n_frames, plot->n_columns);
  }
  const double bin_hz = cp_spectrogram_frequency_hz(plan, 1);
  for (int y = 0; y < CP_PLOT_HEIGHT; ++y) {
    const double high = cp_axis_value(&plot->y, 1 - (double)y / CP_PLOT_HEIGHT) / bin_hz;
    const double low = cp_axis_value(&plot->y, 1 - (y + 1.0) / CP_PLOT_HEIGHT) / bin_hz;
    Row* const row = &canvas->rows[y];
    *row = (Row){.middle = (low + high) / 2, .reach = fmax(high - low, 1), .scale = 1};
    row->first = (size_t)fmax(floor(row->middle - row->reach) + 1, 0);
    row->end = MIN((size_t)ceil(row->middle + row->reach), cp_spectrogram_bins(plan));
    double total = 0;
    for (size_t bin = row->first; bin < row->end; ++bin) {
      total += weight_of(row, bin);
    }
    row->scale = 1 / total;
  }
}

/// Adds up to RUN_FRAMES of the piece's frames, from its `first`, to a row of cells.
CP_FORMULA void add_run(const Canvas* canvas, size_t y, size_t first, size_t column) {
  const CpSpectrogramPiece* const piece = canvas->piece;
  const Row* const row = &canvas->rows[y];
  const size_t count = MIN((size_t)RUN_FRAMES, piece->n_frames - first);
  float powers[RUN_FRAMES] = {0};
  for (size_t bin = row->first; bin < row->end; ++bin) {
    const float weight = (float)weight_of(row, bin);
    const float* const levels = piece->levels + bin * piece->n_frames + first;
#pragma omp simd
    for (size_t i = 0; i < count; ++i) {
      powers[i] += weight * levels[i];
    }
  }
  float* const cells = canvas->cells + y * canvas->plot.n_columns;
  for (size_t i = 0; i < count; ++column) {
    const size_t end = MIN(canvas->starts[column + 1] - piece->first - first, count);
    const bool is_begun = canvas->starts[column] < piece->first + first + i;
    float sum = powers[i++];
    for (; i < end; ++i) {
      sum += powers[i];
    }
    cells[column] = is_begun ? cells[column] + sum : sum;
  }
}

CP_VECTORISED static void add_rows(void* context, CpPiece rows) {
  const Canvas* const canvas = context;
  for (size_t first = 0; first < canvas->piece->n_frames; first += RUN_FRAMES) {
    const size_t column =
        (canvas->piece->first + first) * canvas->plot.n_columns / canvas->n_frames;
    for (size_t y = rows.first; y < rows.end; ++y) {
      add_run(canvas, y, first, column);
    }
  }
}

static CpStatus add_piece(void* canvas, const CpSpectrogramPiece* piece, CpError* error) {
  (void)error;
  ((Canvas*)canvas)->piece = piece;
  cp_share_work(CP_PLOT_HEIGHT, ROWS_AT_ONCE, add_rows, canvas);
  return CP_OK;
}

/// Turns the sums into decibels, and returns the highest finite level. NaN stays.
CP_VECTORISED static float finish_cells(const Canvas* canvas, float gain_db) {
  const size_t n_columns = canvas->plot.n_columns;
  float shares[CP_PLOT_WIDTH];
  for (size_t x = 0; x < n_columns; ++x) {
    shares[x] = 1 / (float)(canvas->starts[x + 1] - canvas->starts[x]);
  }
  float highest = CP_SPECTROGRAM_FLOOR_DB + gain_db;
  for (size_t y = 0; y < CP_PLOT_HEIGHT; ++y) {
    float* const cells = canvas->cells + y * n_columns;
#pragma omp simd reduction(max : highest)
    for (size_t x = 0; x < n_columns; ++x) {
      const float level = cp_decibels(cells[x] * shares[x], CP_SPECTROGRAM_FLOOR_DB) + gain_db;
      cells[x] = level;
      highest = cp_max(level <= FLT_MAX ? level : -FLT_MAX, highest);
    }
  }
  return highest;
}

/// A span of colours that reaches down to nearly all the cells.
static int suited_range_db(const CpPlot* plot, double top_db) {
  const size_t n_cells = plot->n_columns * CP_PLOT_HEIGHT;
  size_t counts[MAX_RANGE_DB + 1] = {0};
  for (size_t i = 0; i < n_cells; i += RANGE_STRIDE) {
    if (isfinite(plot->cells[i])) {
      ++counts[(int)MIN(top_db - plot->cells[i] + 1, MAX_RANGE_DB)];
    }
  }
  int range_db = MAX_RANGE_DB;
  size_t n_below = counts[range_db];
  while (range_db > MIN_RANGE_DB &&
         (double)n_below < DARKEST_SHARE * (double)n_cells / RANGE_STRIDE) {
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

static CpAxis level_axis(const CpPlot* plot, const CpSignal* signal,
                         const CpPictureOptions* options, double top_db) {
  const CpScaling scaling = cp_spectrogram_options(signal->plan)->scaling;
  const double range_db = options->range_db > 0 ? options->range_db : suited_range_db(plot, top_db);
  const double low_db =
      fmax(top_db - range_db, CP_SPECTROGRAM_FLOOR_DB + cp_signal_scale_gain_db(&signal->scale));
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

static size_t piece_values(const CpSpectrogram* plan) {
  const size_t frame_values = 3 * cp_spectrogram_bins(plan); // With its samples, at most
  return MAX(cp_core_count() * CORE_PIECE_VALUES, MIN_PIECE_FRAMES * frame_values);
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
  float* const cells = cp_aligned_memory(n_columns * CP_PLOT_HEIGHT * sizeof *cells);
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
                   .cells = cells,
                   .n_frames = n_frames};
  lay_out(&canvas, signal->plan);
  CpStatus status = cells && title ? cp_signal_stream(signal, piece_values(signal->plan), add_piece,
                                                      &canvas, error)
                                   : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    const float top_db =
        ceilf(finish_cells(&canvas, (float)cp_signal_scale_gain_db(&signal->scale)));
    canvas.plot.colour = level_axis(&canvas.plot, signal, options, top_db);
    status = draw(plotter, &canvas.plot, path, error);
  }
  free(title);
  free(cells);
  return status;
}
