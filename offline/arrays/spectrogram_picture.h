// A spectrogram as a picture: the segment that suits it, and the mean power under each pixel.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_PICTURE_H
#define COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_PICTURE_H

#include "offline/arrays/spectrogram_file.h"

typedef struct {
  bool is_logarithmic; ///< In frequency
  double max_hz;       ///< 0 for half the rate
  double range_db;     ///< Of the colours, down from the highest level; 0 to suit the signal
  bool has_rate;       ///< Otherwise time counts samples
} CpPictureOptions;

/// The power of two that blurs time and frequency about equally, in pixels.
int cp_picture_segment(const CpPictureOptions* options, size_t n_samples, double rate_hz);

/// At least half a segment, and more if that brings the frames nearer to one for each pixel.
int cp_picture_overlap(size_t n_samples, int segment);

/// Writes a PNG file. The signal's plan must not be in decibels.
CpStatus cp_picture_save(const CpSignal* signal, const CpPictureOptions* options, const char* path,
                         CpError* error);

#endif
