#include "follow/remas/tempo.h"

#include "gpu/remas/formulas.h"

enum {
  FEWEST_ANCHORS = 4 // With fewer, a single false one moves the median
};

static int compare_slopes(const void* first, const void* second) {
  const double a = *(const double*)first;
  const double b = *(const double*)second;
  return (a > b) - (a < b);
}

static double median_slope(const CpRemasAnchor* anchors, int n_anchors) {
  double slopes[CP_REMAS_ANCHORS * (CP_REMAS_ANCHORS - 1) / 2];
  size_t count = 0;
  for (int i = 1; i < n_anchors; ++i) {
    for (int j = 0; j < i; ++j) {
      slopes[count++] =
          (anchors[i].frame - anchors[j].frame) / (double)(anchors[i].hop - anchors[j].hop);
    }
  }
  qsort(slopes, count, sizeof *slopes, compare_slopes);
  return (slopes[(count - 1) / 2] + slopes[count / 2]) / 2;
}

void cp_remas_tempo_add(CpRemasTempo* tempo, CpRemasAnchor anchor) {
  while (tempo->n_anchors && tempo->anchors[tempo->n_anchors - 1].frame >= anchor.frame) {
    --tempo->n_anchors;
  }
  if (tempo->n_anchors == CP_REMAS_ANCHORS) {
    memmove(tempo->anchors, tempo->anchors + 1, (size_t)--tempo->n_anchors * sizeof anchor);
  }
  tempo->anchors[tempo->n_anchors++] = anchor;
  if (tempo->n_anchors >= FEWEST_ANCHORS) {
    const double slope = median_slope(tempo->anchors, tempo->n_anchors);
    if (slope >= 1.0 / CP_REMAS_STEP && slope <= CP_REMAS_STEP) { // Or the path has jumped
      tempo->speed = slope;
    }
  }
}
