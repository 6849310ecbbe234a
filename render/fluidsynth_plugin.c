#include "render/fluidsynth_plugin.h"

#include "base/error.h"
#include "base/midi.h"

#include <fluidsynth.h>
#include <unistd.h>

// A forte chord on the piano peaks near -10 dB.
static const double GAIN = 0.6;

enum {
  MAX_VOICES = 192, // More rings on longer under the pedal, and costs time
  RPN_FINE = 100,   // The controller that picks a registered parameter
  LAST_SAFE_RPN = 2,
  NO_RPN = 127,
};

static void close_fluid(CpFluid* fluid) {
  fluid_synth_t* const synth = (fluid_synth_t*)fluid;
  if (synth) {
    fluid_settings_t* const settings = fluid_synth_get_settings(synth);
    delete_fluid_synth(synth);
    delete_fluid_settings(settings);
  }
}

static fluid_synth_t* new_synth(int sample_rate) {
  // With either effect, each render enters OpenMP, which allocates and waits.
  static const char* const unsafe[] = {"synth.reverb.active", "synth.chorus.active",
                                       "synth.threadsafe-api", "synth.dynamic-sample-loading"};
  for (int level = 0; level < LAST_LOG_LEVEL; ++level) {
    fluid_set_log_function(level, NULL, NULL);
  }
  fluid_settings_t* const settings = new_fluid_settings();
  if (!settings) {
    return NULL;
  }
  for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; ++i) {
    fluid_settings_setint(settings, unsafe[i], 0);
  }
  fluid_settings_setint(settings, "synth.polyphony", MAX_VOICES);
  fluid_settings_setnum(settings, "synth.gain", GAIN);
  fluid_settings_setnum(settings, "synth.sample-rate", sample_rate);
  fluid_synth_t* const synth = new_fluid_synth(settings);
  if (!synth) {
    delete_fluid_settings(settings);
  }
  return synth;
}

/// A table of pitches, unlike a bend, outlasts whatever controllers the score sends.
static void tune(fluid_synth_t* synth, double cents) {
  double octave[12];
  for (size_t i = 0; i < sizeof octave / sizeof *octave; ++i) {
    octave[i] = cents;
  }
  fluid_synth_activate_octave_tuning(synth, 0, 0, "A", octave, 0);
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    if (channel != CP_MIDI_DRUMS) {
      fluid_synth_activate_tuning(synth, channel, 0, 0, 0);
    }
  }
}

static CpStatus open_fluid(const char* soundfont, int sample_rate, double cents, CpFluid** fluid,
                           CpError* error) {
  if (access(soundfont, R_OK) != 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", soundfont);
  }
  fluid_synth_t* const synth = new_synth(sample_rate);
  *fluid = (CpFluid*)synth;
  if (!synth) {
    return CP_OUT_OF_MEMORY(error);
  }
  if (!fluid_is_soundfont(soundfont) || fluid_synth_sfload(synth, soundfont, 1) == FLUID_FAILED) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: this is not a whole soundfont (.sf2 or .sf3)",
                   soundfont);
  }
  tune(synth, cents);
  return CP_OK;
}

static void send(CpFluid* fluid, const uint8_t* midi) {
  fluid_synth_t* const synth = (fluid_synth_t*)fluid;
  const int channel = cp_midi_channel(midi);
  switch (cp_midi_kind(midi)) {
  case CP_MIDI_NOTE_ON:
    fluid_synth_noteon(synth, channel, midi[1], midi[2]);
    break;
  case CP_MIDI_NOTE_OFF:
    fluid_synth_noteoff(synth, channel, midi[1]);
    break;
  case CP_MESSAGE_CONTROLLER: // The parameters that choose a tuning would allocate one
    fluid_synth_cc(synth, channel, midi[1],
                   midi[1] == RPN_FINE && midi[2] > LAST_SAFE_RPN ? NO_RPN : midi[2]);
    break;
  case CP_MESSAGE_PROGRAM:
    fluid_synth_program_change(synth, channel, midi[1]);
    break;
  case CP_MESSAGE_BEND:
    fluid_synth_pitch_bend(synth, channel, midi[2] << 7 | midi[1]);
    break;
  default:
    break;
  }
}

static void render(CpFluid* fluid, float* samples, size_t n_frames) {
  fluid_synth_write_float((fluid_synth_t*)fluid, (int)n_frames, samples, 0, 2, samples, 1, 2);
}

const CpFluidPlugin cp_fluid_plugin = {open_fluid, close_fluid, send, render};
