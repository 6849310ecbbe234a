// A spectrogram from file to file, in memory that does not grow with the signal.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_FILE_H
#define COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_FILE_H

#include "collaparte/spectrogram.h"
#include "io/arrays/file.h"
#include "io/arrays/signal_scale.h"

/// A file that holds a signal, and the plan for it.
typedef struct {
  const char* path;
  CpArrayFile* file;
  size_t n_samples;
  CpSpectrogram* plan;
  CpSignalScale scale; ///< Of the samples that the plan is given, and so of the pieces' levels
  CpOnProgress on_progress;
} CpSignal;

/// Opens `signal->path`, which must have one axis. The signal is to be closed even on failure.
CpStatus cp_signal_open(CpSignal* signal, CpArrayHints hints, CpError* error);
CpStatus cp_signal_plan(CpSignal* signal, CpSpectrogramOptions options, CpError* error);
void cp_signal_close(const CpSignal* signal);

/// Some neighbouring frames of a spectrogram.
typedef struct {
  size_t first, n_frames;
  const float* levels; ///< A row of `n_frames` for each bin
} CpSpectrogramPiece;

typedef CpStatus CpOnPiece(void* context, const CpSpectrogramPiece* piece, CpError* error);

/// Makes the spectrogram piece by piece, in order. A piece has about so many samples and levels.
CpStatus cp_signal_stream(const CpSignal* signal, size_t piece_values, CpOnPiece* on_piece,
                          void* context, CpError* error);

/// These write an array file: the levels, the frames' times, and the bins' frequencies.
CpStatus cp_signal_save_levels(const CpSignal* signal, const char* path, CpError* error);
CpStatus cp_signal_save_times(const CpSignal* signal, const char* path, CpError* error);
CpStatus cp_signal_save_frequencies(const CpSignal* signal, const char* path, CpError* error);

#endif
