// Several channels to one: their mean, after turning over any that would cancel the others.
#ifndef COLLAPARTE_IO_AUDIO_MIXDOWN_H
#define COLLAPARTE_IO_AUDIO_MIXDOWN_H

#include <stdbool.h>
#include <stddef.h>

/// Sums of products, over all that has been read, of a channel and the sum of those before it.
typedef struct {
  double own, others, cross;
  bool is_inverted;
} CpPolarity;

typedef struct {
  size_t n_channels;
  size_t stride;          ///< Samples in a frame, of which the first `n_channels` are mixed
  bool keeps_polarity;    ///< Makes the mean a plain one
  CpPolarity* polarities; ///< One for each channel, all zero at first
} CpMixdown;

/// `mono` may be where the frames are.
void cp_mix_down(const CpMixdown* mixdown, const float* frames, size_t n_frames, float* mono);

#endif
