#include "render/rubberband_plugin.h"

#include <rubberband/rubberband-c.h>

static CpStretcher* open_stretcher(unsigned sample_rate, double pitch_scale, unsigned max_frames) {
  // The faster engine allocates as it runs, and the full window reads twice as far ahead.
  const RubberBandOptions options = RubberBandOptionProcessRealTime | RubberBandOptionEngineFiner |
                                    RubberBandOptionWindowShort | RubberBandOptionThreadingNever |
                                    RubberBandOptionChannelsTogether;
  CpStretcher* const stretcher = rubberband_new(sample_rate, 2, options, 1, pitch_scale);
  rubberband_set_debug_level(stretcher, -1); // Or it warns of the extreme ratio of a hold
  rubberband_set_max_process_size(stretcher, max_frames);
  return stretcher;
}

const CpRubberBandPlugin cp_rubberband_plugin = {
    open_stretcher,
    rubberband_delete,
    rubberband_get_preferred_start_pad,
    rubberband_get_start_delay,
    rubberband_set_time_ratio,
    rubberband_get_samples_required,
    rubberband_process,
    rubberband_available,
    rubberband_retrieve,
};
