// The size and the axes of every picture.
#ifndef COLLAPARTE_OFFLINE_PICTURES_AXIS_H
#define COLLAPARTE_OFFLINE_PICTURES_AXIS_H

#include <math.h>
#include <stdbool.h>

/// In pixels: the picture, and the part of it that is plotted on.
enum {
  CP_PICTURE_WIDTH = 1600,
  CP_PICTURE_HEIGHT = 900,
  CP_PLOT_LEFT = 110,
  CP_PLOT_TOP = 60,
  CP_PLOT_WIDTH = 1340,
  CP_PLOT_HEIGHT = 760,
};

typedef struct {
  const char* label;
  double low, high;
  bool is_logarithmic;
  int max_ticks; ///< 0 for as many as suit a long axis
  bool is_whole; ///< Whether ticks are only at whole numbers
} CpAxis;

/// The value at a share of an axis's length.
static inline double cp_axis_value(const CpAxis* axis, double share) {
  return axis->is_logarithmic ? axis->low * pow(axis->high / axis->low, share)
                              : axis->low + (axis->high - axis->low) * share;
}

static inline double cp_axis_share(const CpAxis* axis, double value) {
  return axis->is_logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                              : (value - axis->low) / (axis->high - axis->low);
}

/// In seconds, minutes or hours, whichever suits its length.
static inline CpAxis cp_time_axis(double from_s, double to_s) {
  const double unit_s = to_s <= 300 ? 1 : to_s <= 300 * 60 ? 60 : 3600;
  const char* const label = unit_s == 1 ? "Time (s)" : unit_s == 60 ? "Time (min)" : "Time (h)";
  return (CpAxis){.label = label, .low = from_s / unit_s, .high = to_s / unit_s};
}

#endif
