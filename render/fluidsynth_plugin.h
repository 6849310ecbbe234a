// FluidSynth, set up so that it never allocates, locks or logs once it is made.
#ifndef COLLAPARTE_RENDER_FLUIDSYNTH_PLUGIN_H
#define COLLAPARTE_RENDER_FLUIDSYNTH_PLUGIN_H

#include "collaparte/status.h"

#include <stddef.h>
#include <stdint.h>

enum {
  CP_FLUID_MIN_RATE = 8000,
  CP_FLUID_MAX_RATE = 96000,
};

typedef struct CpFluid CpFluid;

typedef struct {
  /// `cents` tunes all but the drums.
  CpStatus (*open)(const char* soundfont, int sample_rate, double cents, CpFluid** fluid,
                   CpError* error);
  void (*close)(CpFluid* fluid);

  // Real-time safe, for one thread at a time.
  void (*send)(CpFluid* fluid, const uint8_t* midi);
  /// Left and right in turn.
  void (*render)(CpFluid* fluid, float* samples, size_t n_frames);
} CpFluidPlugin;

CP_API extern const CpFluidPlugin cp_fluid_plugin;

#endif
