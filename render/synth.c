#include "render/synth.h"

#include "base/plugin.h"
#include "render/fluidsynth_plugin.h"
#include "render/room.h"

#include <speex/speex_resampler.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  BLOCK_FRAMES = 64 // FluidSynth's own
};

struct CpSynth {
  const CpFluidPlugin* plugin;
  CpFluid* fluid;
  CpRoom room;

  // Only at a rate that FluidSynth lacks.
  SpeexResamplerState* resampler;
  float block[2 * BLOCK_FRAMES];
  size_t n_unused; ///< Frames at the end of the block
};

const char* cp_soundfont_find(void) {
  // The system's choice first, as Debian, Fedora and Arch name it. An .sf3 takes a second to load.
  static const char* const paths[] = {
      "/usr/share/sounds/sf2/default-GM.sf2", "/usr/share/soundfonts/default.sf2",
      "/usr/share/soundfonts/FluidR3_GM.sf2", "/usr/share/sounds/sf3/default-GM.sf3"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; ++i) {
    if (access(paths[i], R_OK) == 0) {
      return paths[i];
    }
  }
  return NULL;
}

CpStatus cp_synth_new(const char* soundfont, int sample_rate, double cents, CpSynth** synth,
                      CpError* error) {
  CpSynth* const self = *synth = calloc(1, sizeof *self);
  if (!self || !cp_room_init(&self->room, sample_rate)) {
    return CP_OUT_OF_MEMORY(error);
  }
  const int rate = MIN(MAX(sample_rate, CP_FLUID_MIN_RATE), CP_FLUID_MAX_RATE);
  if (rate != sample_rate &&
      !(self->resampler = speex_resampler_init(2, (unsigned)rate, (unsigned)sample_rate,
                                               SPEEX_RESAMPLER_QUALITY_VOIP, NULL))) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->plugin = cp_plugin_find("fluidsynth", "cp_fluid_plugin", error);
  return self->plugin ? self->plugin->open(soundfont, rate, cents, &self->fluid, error) : CP_ERR_IO;
}

void cp_synth_free(CpSynth* synth) {
  if (!synth) {
    return;
  }
  if (synth->plugin) {
    synth->plugin->close(synth->fluid);
  }
  if (synth->resampler) {
    speex_resampler_destroy(synth->resampler);
  }
  cp_room_clear(&synth->room);
  free(synth);
}

void cp_synth_send(CpSynth* synth, const uint8_t* midi) {
  synth->plugin->send(synth->fluid, midi);
}

static void resample(CpSynth* self, float* samples, size_t n_frames) {
  for (size_t done = 0; done < n_frames;) {
    if (self->n_unused == 0) {
      self->plugin->render(self->fluid, self->block, self->n_unused = BLOCK_FRAMES);
    }
    spx_uint32_t n_in = (spx_uint32_t)self->n_unused;
    spx_uint32_t n_out = (spx_uint32_t)(n_frames - done);
    speex_resampler_process_interleaved_float(self->resampler,
                                              self->block + 2 * (BLOCK_FRAMES - self->n_unused),
                                              &n_in, samples + 2 * done, &n_out);
    self->n_unused -= n_in;
    done += n_out;
  }
}

void cp_synth_render(CpSynth* synth, float* samples, size_t n_frames) {
  if (synth->resampler) {
    resample(synth, samples, n_frames);
  } else {
    synth->plugin->render(synth->fluid, samples, n_frames);
  }
  cp_room_run(&synth->room, samples, n_frames);
}
