// The tempo around each step, which a fermata or a misplaced note must not drag along.
#include "gpu/align/constants.h"
#include "gpu/align/path.h"
#include "gpu/lattice/timing.h"

#include <stdlib.h>

enum {
  REACH_STEPS = 12 // On each side
};

static const float LEAST_HOPS = 0.5F;

typedef struct {
  float played, written, weight;
} Span;

static int compare_paces(const void* a, const void* b) {
  const Span* const left = a;
  const Span* const right = b;
  const float difference = left->played * right->written - right->played * left->written;
  return (difference > 0) - (difference < 0);
}

// Long spans tell more, but a very long one is still only one witness.
static float median_stretch(Span* spans, int count) {
  qsort(spans, (size_t)count, sizeof *spans, compare_paces);
  float rest = 0;
  for (int i = 0; i < count; ++i) {
    rest += spans[i].weight * sqrtf(spans[i].written) / 2;
  }
  int i = 0;
  while (i + 1 < count && (rest -= spans[i].weight * sqrtf(spans[i].written)) > 0) {
    ++i;
  }
  return cp_log(spans[i].played / spans[i].written);
}

static float stretch_at(const CpPath* path, int step, int first, int end) {
  Span spans[2 * REACH_STEPS + 1];
  int count = 0;
  for (int way = -1; way <= 1; way += 2) {
    float distance = 0;
    for (int i = way < 0 ? step - 1 : step;
         i >= first && i + 1 < end && abs(i - step) <= REACH_STEPS; i += way) {
      const float played = cp_max((float)(path->steps[i + 1].hop - path->steps[i].hop), LEAST_HOPS);
      const float written = cp_max(path->events[path->steps[i].event].written_hops, LEAST_HOPS);
      spans[count++] = (Span){played, written, cp_exp(-distance / CP_ALIGN_TEMPO_HOPS)};
      distance += cp_min(played, CP_ALIGN_TEMPO_HOPS / 2);
    }
  }
  if (count == 0) {
    return 0;
  }
  const float pace = cp_exp(median_stretch(spans, count));
  Span sum = {0};
  for (const Span* span = spans; span < spans + count; ++span) {
    const float error = cp_log((span->played + cp_fitted.timing_slack_hops) /
                               (span->written * pace + cp_fitted.timing_slack_hops)) /
                        CP_ALIGN_TEMPO_OUTLIER;
    const float weight = span->weight / (1 + error * error * error * error);
    sum.played += weight * span->played;
    sum.written += weight * span->written;
  }
  return cp_log(sum.played / sum.written);
}

void cp_path_measure_tempo(CpPath* path) {
  for (int first = 0, end; first < path->count; first = end) {
    end = cp_path_passage_end(path, first);
    for (int step = first; step < end; ++step) {
      path->steps[step].stretch = stretch_at(path, step, first, end);
    }
  }
}
