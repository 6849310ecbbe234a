#include "offline/arrays/spectrogram_file.h"

#include "base/error.h"
#include "io/arrays/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  // A piece for an array is written as one run for each bin, so it grows if its runs would be
  // short.
  PIECE_VALUES = 1 << 23,
  MAX_PIECE_VALUES = 1 << 26,
  LONG_RUN_FRAMES = 1024,
  BLOCK = 4096, // Doubles that are converted at once, on the stack
};

CpStatus cp_signal_open(CpSignal* signal, CpArrayHints hints, CpError* error) {
  hints.is_vector = true;
  const CpStatus status = cp_array_file_open(signal->path, &hints, &signal->file, error);
  if (status != CP_OK) {
    return status;
  }
  const CpShape shape = cp_shape_squeeze(cp_array_file_info(signal->file)->shape, 1);
  signal->n_samples = shape.dims[0];
  if (shape.rank > 1) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: a signal has one axis, but this array has %d",
                   signal->path, shape.rank);
  }
  return CP_OK;
}

void cp_signal_close(const CpSignal* signal) {
  cp_spectrogram_free(signal->plan);
  cp_array_file_free(signal->file);
}

/// Sets the scale to suit the first `count` samples.
static CpStatus find_scale(CpSignal* signal, size_t count, bool takes_offset, CpError* error) {
  double block[BLOCK];
  CpSignalRange range = {0};
  CpStatus status = CP_OK;
  for (size_t done = 0; done < count && status == CP_OK; done += BLOCK) {
    const size_t n_values = MIN((size_t)BLOCK, count - done);
    status = cp_array_file_read(signal->file, done, n_values, CP_FLOAT64, block, error);
    cp_signal_range_widen(&range, block, status == CP_OK ? n_values : 0);
  }
  signal->scale = cp_signal_scale(&range, takes_offset);
  return status;
}

static bool is_audio(const CpSignal* signal) {
  return cp_array_file_info(signal->file)->format == CP_ARRAY_AUDIO;
}

CpStatus cp_signal_plan(CpSignal* signal, CpSpectrogramOptions options, CpError* error) {
  if (signal->n_samples < (size_t)options.segment) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "%s: the signal, of %zu samples, is shorter than a segment of %d; give a "
                   "smaller --segment",
                   signal->path, signal->n_samples, options.segment);
  }
  options.expected_samples = signal->n_samples;
  CpStatus status = cp_spectrogram_new(&options, &signal->plan, error);
  if (status == CP_OK && is_audio(signal)) { // It is decoded twice only if it starts out of scale
    status = find_scale(signal, MIN(signal->n_samples, (size_t)BLOCK), false, error);
  }
  if (status == CP_OK && (!is_audio(signal) || signal->scale.exponent)) {
    status = find_scale(signal, signal->n_samples, options.detrend != CP_DETREND_NONE, error);
  }
  return status;
}

static CpStatus read_samples(const CpSignal* signal, size_t first, size_t count, float* samples,
                             CpError* error) {
  if (signal->scale.offset == 0 && signal->scale.exponent == 0) {
    return cp_array_file_read(signal->file, first, count, CP_FLOAT32, samples, error);
  }
  CpStatus status = CP_OK;
  for (size_t done = 0; done < count && status == CP_OK; done += BLOCK) {
    double block[BLOCK];
    const size_t n_values = MIN((size_t)BLOCK, count - done);
    status = cp_array_file_read(signal->file, first + done, n_values, CP_FLOAT64, block, error);
    cp_signal_scale_samples(&signal->scale, block, status == CP_OK ? n_values : 0, samples + done);
  }
  return status;
}

static size_t frame_values(const CpSpectrogram* plan) {
  const CpSpectrogramOptions* const options = cp_spectrogram_options(plan);
  return (size_t)(options->segment - options->overlap) + cp_spectrogram_bins(plan);
}

CpStatus cp_signal_stream(const CpSignal* signal, size_t piece_values, CpOnPiece* on_piece,
                          void* context, CpError* error) {
  const CpSpectrogramOptions* const options = cp_spectrogram_options(signal->plan);
  const size_t overlap = (size_t)options->overlap;
  const size_t hop = (size_t)options->segment - overlap;
  const size_t n_frames = cp_spectrogram_frames(signal->plan, signal->n_samples);
  const size_t piece_frames = MIN(n_frames, howmany(piece_values, frame_values(signal->plan)));
  void* memory = NULL;
  CpStatus status =
      cp_array_allocate(signal->path, overlap + piece_frames * frame_values(signal->plan),
                        CP_FLOAT32, &memory, error);
  if (status != CP_OK) {
    return status;
  }
  float* const samples = memory;
  float* const levels = samples + overlap + piece_frames * hop;
  for (size_t first = 0; first < n_frames && status == CP_OK; first += piece_frames) {
    const CpSpectrogramPiece piece = {first, MIN(piece_frames, n_frames - first), levels};
    const size_t n_samples = overlap + piece.n_frames * hop;
    const size_t n_kept = first ? overlap : 0; // Audio is quick only when read in order
    memmove(samples, samples + piece_frames * hop, n_kept * sizeof *samples);
    status =
        read_samples(signal, first * hop + n_kept, n_samples - n_kept, samples + n_kept, error);
    if (status == CP_OK) {
      status = cp_spectrogram_run(signal->plan, samples, n_samples, levels, NULL, error);
    }
    if (status == CP_OK) {
      status = on_piece(context, &piece, error);
    }
    cp_tell_progress(signal->on_progress, (double)(first + piece.n_frames) / (double)n_frames);
  }
  if (status == CP_OK &&
      overlap + n_frames * hop < signal->n_samples) { // A fault may lie at the end
    status = read_samples(signal, signal->n_samples - 1, 1, samples, error);
  }
  free(memory);
  return status;
}

typedef struct {
  const CpSignal* signal;
  CpArrayOutput* output;
  size_t n_bins, n_frames;
} Rows;

/// The levels of a signal that was scaled are scaled back, into float64.
static CpStatus write_run(const Rows* rows, size_t first, size_t count, const float* levels,
                          CpError* error) {
  const CpSignal* const signal = rows->signal;
  if (signal->scale.exponent == 0) {
    return cp_array_output_write(rows->output, first, count, levels, error);
  }
  const bool decibels = cp_spectrogram_options(signal->plan)->decibels;
  CpStatus status = CP_OK;
  for (size_t done = 0; done < count && status == CP_OK; done += BLOCK) {
    double block[BLOCK];
    const size_t n_values = MIN((size_t)BLOCK, count - done);
    cp_signal_unscale_levels(&signal->scale, decibels, levels + done, n_values, block);
    status = cp_array_output_write(rows->output, first + done, n_values, block, error);
  }
  return status;
}

static CpStatus write_piece(void* context, const CpSpectrogramPiece* piece, CpError* error) {
  const Rows* const rows = context;
  if (piece->n_frames == rows->n_frames) {
    return write_run(rows, 0, rows->n_bins * rows->n_frames, piece->levels, error);
  }
  CpStatus status = CP_OK;
  for (size_t bin = 0; bin < rows->n_bins && status == CP_OK; ++bin) {
    status = write_run(rows, bin * rows->n_frames + piece->first, piece->n_frames,
                       piece->levels + bin * piece->n_frames, error);
  }
  return status;
}

static CpStatus check_range(const CpSignal* signal, const char* path, CpError* error) {
  CpArrayFormat format;
  const bool is_wide =
      cp_array_format_by_name(path, &format) && (format == CP_ARRAY_NPY || format == CP_ARRAY_FITS);
  if (cp_spectrogram_options(signal->plan)->decibels ||
      cp_signal_scale_fits(&signal->scale, is_wide)) {
    return CP_OK;
  }
  return CP_FAIL(error, CP_ERR_LIMIT,
                 "%s: the signal peaks near %.0e, and %s cannot hold its powers; give --decibels%s",
                 signal->path, ldexp(1, signal->scale.exponent), path,
                 is_wide ? "" : ", or write .npy or .fits");
}

CpStatus cp_signal_save_levels(const CpSignal* signal, const char* path, CpError* error) {
  const CpSpectrogram* const plan = signal->plan;
  const double start_s = cp_spectrogram_time_s(plan, 0);
  const CpFitsKey axes[] = {
      {.name = "CTYPE1", .text = "TIME"},
      {.name = "CUNIT1", .text = "s"},
      {.name = "CRPIX1", .number = 1},
      {.name = "CRVAL1", .number = start_s},
      {.name = "CDELT1", .number = cp_spectrogram_time_s(plan, 1) - start_s},
      {.name = "CTYPE2", .text = "FREQ"},
      {.name = "CUNIT2", .text = "Hz"},
      {.name = "CRPIX2", .number = 1},
      {.name = "CRVAL2", .number = 0},
      {.name = "CDELT2", .number = cp_spectrogram_frequency_hz(plan, 1)},
  };
  Rows rows = {signal, NULL, cp_spectrogram_bins(plan),
               cp_spectrogram_frames(plan, signal->n_samples)};
  const CpArrayLayout layout = {.shape = {2, {rows.n_bins, rows.n_frames}},
                                .type = signal->scale.exponent ? CP_FLOAT64 : CP_FLOAT32,
                                .keys = axes,
                                .n_keys = sizeof axes / sizeof *axes};
  const size_t piece_values = MIN(MAX((size_t)PIECE_VALUES, LONG_RUN_FRAMES * frame_values(plan)),
                                  (size_t)MAX_PIECE_VALUES);
  CpStatus status = check_range(signal, path, error);
  status = status ? status : cp_array_output_open(path, &layout, &rows.output, error);
  status = status ? status : cp_signal_stream(signal, piece_values, write_piece, &rows, error);
  return cp_array_output_close(rows.output, status, error);
}

static CpStatus save_axis(const CpSpectrogram* plan, double (*value)(const CpSpectrogram*, size_t),
                          size_t count, const char* path, CpError* error) {
  const CpArrayLayout layout = {.shape = {1, {count}}, .type = CP_FLOAT64};
  CpArrayOutput* output = NULL;
  CpStatus status = cp_array_output_open(path, &layout, &output, error);
  for (size_t first = 0; first < count && status == CP_OK; first += BLOCK) {
    double block[BLOCK];
    const size_t n_values = MIN((size_t)BLOCK, count - first);
    for (size_t i = 0; i < n_values; ++i) {
      block[i] = value(plan, first + i);
    }
    status = cp_array_output_write(output, first, n_values, block, error);
  }
  return cp_array_output_close(output, status, error);
}

CpStatus cp_signal_save_times(const CpSignal* signal, const char* path, CpError* error) {
  return save_axis(signal->plan, cp_spectrogram_time_s,
                   cp_spectrogram_frames(signal->plan, signal->n_samples), path, error);
}

CpStatus cp_signal_save_frequencies(const CpSignal* signal, const char* path, CpError* error) {
  return save_axis(signal->plan, cp_spectrogram_frequency_hz, cp_spectrogram_bins(signal->plan),
                   path, error);
}
