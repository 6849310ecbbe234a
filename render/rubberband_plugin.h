// The calls of Rubber Band that a backing needs, under their own names.
#ifndef COLLAPARTE_RENDER_RUBBERBAND_PLUGIN_H
#define COLLAPARTE_RENDER_RUBBERBAND_PLUGIN_H

#include "collaparte/status.h"

typedef struct RubberBandState_ CpStretcher;

typedef struct {
  /// A stereo stretcher that never allocates or locks once it is made.
  CpStretcher* (*open)(unsigned sample_rate, double pitch_scale, unsigned max_frames);
  void (*close)(CpStretcher* stretcher);
  unsigned (*get_preferred_start_pad)(CpStretcher* stretcher);
  unsigned (*get_start_delay)(CpStretcher* stretcher);
  void (*set_time_ratio)(CpStretcher* stretcher, double ratio);
  unsigned (*get_samples_required)(CpStretcher* stretcher);
  void (*process)(CpStretcher* stretcher, const float* const* input, unsigned n_frames,
                  int is_last);
  int (*available)(CpStretcher* stretcher);
  unsigned (*retrieve)(CpStretcher* stretcher, float* const* output, unsigned n_frames);
} CpRubberBandPlugin;

CP_API extern const CpRubberBandPlugin cp_rubberband_plugin;

#endif
