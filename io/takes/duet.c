#include "io/takes/duet.h"

#include "base/limiter.h"

/// The sound's frame that goes with the next of the input, or NULL.
static const float* find_sound(CpDuet* self) {
  while (!self->event || self->event->frame + self->event->n_samples / 2 <= self->frame) {
    if (!(self->event = cp_subscription_next(self->sound))) {
      return NULL;
    }
  }
  return self->event->frame <= self->frame
             ? self->event->samples + 2 * (self->frame - self->event->frame)
             : NULL;
}

void cp_duet_mix(CpDuet* duet, const float* input, size_t n_frames, float* output) {
  for (size_t i = 0; i < n_frames; ++i, ++duet->frame) {
    const float* const sound = find_sound(duet);
    for (size_t side = 0; side < 2; ++side) {
      output[2 * i + side] = cp_limit(cp_clip(input[i]) + (sound ? sound[side] : 0));
    }
  }
}
