#include "render/room.h"

#include <math.h>
#include <stdlib.h>

// No two have a simple ratio, so that their echoes do not pile up into a pitch.
static const double DELAYS_MS[CP_ROOM_LINES] = {23.3, 28.9, 35.3, 41.9, 49.9, 58.7, 67.9, 79.1};
// To -60 dB. A longer or louder room blurs the notes that the follower must discount.
static const double DECAY_S = 1.3;
static const float WET = 0.07F;
static const double DAMPING_HZ = 5000;
// Keeps the tail out of the subnormal numbers, which are slow.
static const float FLOOR = 1e-20F;

bool cp_room_init(CpRoom* room, int sample_rate) {
  *room = (CpRoom){.brightness = (float)(1 - exp(-2 * M_PI * DAMPING_HZ / sample_rate))};
  bool has_memory = true;
  for (int i = 0; i < CP_ROOM_LINES; ++i) {
    CpDelayLine* const line = &room->lines[i];
    line->length = (size_t)(DELAYS_MS[i] / 1000 * sample_rate);
    // The square root makes the mixing matrix orthonormal.
    line->gain = (float)(pow(1e-3, DELAYS_MS[i] / 1000 / DECAY_S) / sqrt(CP_ROOM_LINES));
    line->samples = calloc(line->length, sizeof *line->samples);
    has_memory &= line->samples != NULL;
  }
  return has_memory;
}

void cp_room_clear(CpRoom* room) {
  for (int i = 0; i < CP_ROOM_LINES; ++i) {
    free(room->lines[i].samples);
  }
}

static void hadamard(float values[CP_ROOM_LINES]) {
#pragma GCC unroll 3
  for (int span = 1; span < CP_ROOM_LINES; span *= 2) {
    for (int i = 0; i < CP_ROOM_LINES; ++i) {
      if (!(i & span)) {
        const float sum = values[i] + values[i + span];
        values[i + span] = values[i] - values[i + span];
        values[i] = sum;
      }
    }
  }
}

void cp_room_run(CpRoom* room, float* samples, size_t n_frames) {
  for (float* frame = samples; frame < samples + 2 * n_frames; frame += 2) {
    const float dry[2] = {frame[0] + FLOOR, frame[1] + FLOOR};
    float echoes[CP_ROOM_LINES];
    for (int i = 0; i < CP_ROOM_LINES; ++i) {
      CpDelayLine* const line = &room->lines[i];
      line->smoothed += room->brightness * (line->samples[line->at] - line->smoothed);
      echoes[i] = line->gain * line->smoothed;
      frame[i % 2] += WET * line->smoothed;
    }
    hadamard(echoes);
    for (int i = 0; i < CP_ROOM_LINES; ++i) {
      CpDelayLine* const line = &room->lines[i];
      line->samples[line->at] = echoes[i] + dry[i / 2 % 2];
      line->at = line->at + 1 < line->length ? line->at + 1 : 0;
    }
  }
}
