// A small hall's reverberation, by a feedback delay network.
#ifndef COLLAPARTE_RENDER_ROOM_H
#define COLLAPARTE_RENDER_ROOM_H

#include <stdbool.h>
#include <stddef.h>

enum {
  CP_ROOM_LINES = 8
};

typedef struct {
  float* samples;
  size_t length, at;
  float gain, smoothed;
} CpDelayLine;

typedef struct {
  CpDelayLine lines[CP_ROOM_LINES];
  float brightness; ///< The coefficient of each line's low-pass filter
} CpRoom;

/// Returns false if memory ran out; clear it even then.
bool cp_room_init(CpRoom* room, int sample_rate);
void cp_room_clear(CpRoom* room);

/// Adds the room to frames of left and right. Real-time safe.
void cp_room_run(CpRoom* room, float* samples, size_t n_frames);

#endif
