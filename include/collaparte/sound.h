// What an engine's sound is made of: a soundfont for its synthesiser, or a recording of the other
// parts.
#ifndef COLLAPARTE_SOUND_H
#define COLLAPARTE_SOUND_H

#include "collaparte/status.h"

#include <stddef.h>

CP_BEGIN_DECLS

enum {
  CP_MIN_VOLUME_DB = -60,
  CP_MAX_VOLUME_DB = 20,
  CP_MIN_BACKING_RATE = 8000,
  CP_MAX_BACKING_RATE = 192000,
};

/// The path of a General MIDI soundfont that is installed, or NULL.
CP_API const char* cp_soundfont_find(void);

/// When a backing reaches a place in the score.
typedef struct {
  double quarter, seconds;
} CpBackingPoint;

/// A recording of the parts that are not followed, in the first piece.
typedef struct {
  const float* samples; ///< Left and right in turn
  size_t n_frames;
  int sample_rate;
  /// At least one, by rising quarter. The seconds may leap, as where the recording has no repeat
  const CpBackingPoint* points;
  size_t n_points;
} CpBacking;

CP_END_DECLS

#endif
