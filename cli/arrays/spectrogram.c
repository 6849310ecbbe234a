// collaparte spectrogram
#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/arrays/checks.h"
#include "io/arrays/output.h"
#include "io/device_name.h"
#include "offline/arrays/spectrogram_picture.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/// A default that depends on the files is held as a value out of range.
typedef struct {
  CpSpectrogramOptions options;
  int window, detrend, scaling;
  const char *times_path, *frequencies_path;
  CpPictureOptions picture;
} Settings;

static Settings settings = {.options = {.overlap = -1, .window_parameter = NAN}, .window = -1};

#define FIELD(kind, field) CP_FIELD(Settings, kind, field)

static const CpOption OPTIONS[] = {
    {"segment", "N", FIELD(INTEGER, options.segment), 1, CP_SPECTROGRAM_MAX_FFT,
     "Samples in a segment (default: 256)"},
    {"overlap", "N", FIELD(INTEGER, options.overlap), 0, CP_SPECTROGRAM_MAX_FFT,
     "Samples shared with the next (default: an eighth)"},
    {"fft", "N", FIELD(INTEGER, options.fft_size), 1, CP_SPECTROGRAM_MAX_FFT,
     "Pad each segment with zeros to this size"},
    {"window", "NAME", FIELD(CHOICE, window), .help = "See above (default: tukey)",
     .choices = {[CP_WINDOW_TUKEY] = "tukey",
                 [CP_WINDOW_BOXCAR] = "boxcar",
                 [CP_WINDOW_HANN] = "hann",
                 [CP_WINDOW_HAMMING] = "hamming",
                 [CP_WINDOW_BLACKMAN] = "blackman",
                 [CP_WINDOW_BLACKMAN_HARRIS] = "blackmanharris",
                 [CP_WINDOW_NUTTALL] = "nuttall",
                 [CP_WINDOW_FLAT_TOP] = "flattop",
                 [CP_WINDOW_BARTLETT] = "bartlett",
                 [CP_WINDOW_KAISER] = "kaiser",
                 [CP_WINDOW_GAUSSIAN] = "gaussian"}},
    {"parameter", "X", FIELD(NUMBER, options.window_parameter), 0, 1e9,
     "Tukey's taper (0.25), Kaiser's beta or Gaussian's deviation"},
    {"detrend", "KIND", FIELD(CHOICE, detrend),
     .help = "constant, linear or none (default: constant)",
     .choices = {[CP_DETREND_CONSTANT] = "constant",
                 [CP_DETREND_LINEAR] = "linear",
                 [CP_DETREND_NONE] = "none"}},
    {"scaling", "KIND", FIELD(CHOICE, scaling),
     .help = "density, spectrum or power, which is raw (default: density)",
     .choices = {[CP_SCALING_DENSITY] = "density",
                 [CP_SCALING_SPECTRUM] = "spectrum",
                 [CP_SCALING_POWER] = "power"}},
    {"decibels", NULL, FIELD(FLAG, options.decibels), .help = "Write 10 log10 of each value"},
    {"rate", "HZ", FIELD(NUMBER, options.rate_hz), 1e-12, 1e12,
     "The sample rate (default: the recording's, or 1)"},
    {"times", "FILE", FIELD(TEXT, times_path), .help = "Also write each frame's time"},
    {"frequencies", "FILE", FIELD(TEXT, frequencies_path),
     .help = "Also write each bin's frequency"},
    {"log-frequency", NULL, FIELD(FLAG, picture.is_logarithmic),
     .help = "Give a picture a logarithmic frequency axis"},
    {"max-frequency", "HZ", FIELD(NUMBER, picture.max_hz), 1e-12, 1e12,
     "The top of a picture (default: half the rate)"},
    {"range", "DB", FIELD(NUMBER, picture.range_db), 1, 300,
     "The span of a picture's colours (default: 30 to 90)"},
    {0},
};

static CpStatus check_outputs(const char* in_path, const char* out_path, CpError* error) {
  const char* const paths[] = {out_path, settings.times_path, settings.frequencies_path};
  CpStatus status = CP_OK;
  for (size_t i = 0; i < sizeof paths / sizeof *paths && status == CP_OK; ++i) {
    if (!paths[i]) {
      continue;
    }
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (paths[earlier] && cp_array_outputs_collide(paths[earlier], paths[i])) {
        return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: two outputs have this name", paths[i]);
      }
    }
    CpArrayFormat format;
    status = cp_array_output_format(paths[i], &format, error);
    status = status == CP_OK ? cp_array_output_check(paths[i], &in_path, 1, error) : status;
  }
  return status;
}

/// Settles what does not depend on the signal.
static CpStatus settle_settings(bool is_picture, CpError* error) {
  CpSpectrogramOptions* const options = &settings.options;
  const CpPictureOptions* const picture = &settings.picture;
  if (!is_picture && (picture->is_logarithmic || picture->max_hz > 0 || picture->range_db > 0)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--log-frequency, --max-frequency and --range are for a .png picture");
  }
  options->decibels &= !is_picture; // A picture takes them after it has averaged the powers
  options->detrend = (CpDetrend)settings.detrend;
  options->scaling = (CpScaling)settings.scaling;
  const bool has_parameter = !isnan(options->window_parameter);
  options->window = settings.window >= 0           ? (CpWindow)settings.window
                    : is_picture && !has_parameter ? CP_WINDOW_HANN
                                                   : CP_WINDOW_TUKEY;
  if (!has_parameter) {
    options->window_parameter = cp_spectrogram_defaults().window_parameter;
  }
  return cp_check_window_parameter(options->window, has_parameter, "--parameter", error);
}

static CpSpectrogramOptions options_for(const CpSignal* signal, bool is_picture) {
  const CpSpectrogramOptions defaults = cp_spectrogram_defaults();
  const int file_rate_hz = cp_array_file_info(signal->file)->rate_hz;
  CpSpectrogramOptions options = settings.options;
  settings.picture.has_rate = options.rate_hz > 0 || file_rate_hz > 0;
  if (options.rate_hz == 0) {
    options.rate_hz = file_rate_hz ? file_rate_hz : defaults.rate_hz;
  }
  if (!options.segment && is_picture) {
    const int suited = cp_picture_segment(&settings.picture, signal->n_samples, options.rate_hz);
    options.segment = options.fft_size ? MIN(suited, options.fft_size) : suited;
  } else if (!options.segment) {
    options.segment = defaults.segment;
    // As in SciPy, the default shrinks to fit; but not if the overlap would then take the blame.
    if (signal->n_samples < (size_t)options.segment && options.overlap < (int)signal->n_samples) {
      options.segment = (int)signal->n_samples;
      cp_message("the signal is shorter than the default segment, so all of it is one segment");
    }
  }
  if (options.overlap < 0 && is_picture) {
    options.overlap = cp_picture_overlap(signal->n_samples, options.segment);
  }
  return options;
}

static void announce(const CpSignal* signal) {
  const CpDevice device = cp_spectrogram_options(signal->plan)->device;
  fprintf(stderr, "collaparte: %zu bins x %zu frames, on %s\n", cp_spectrogram_bins(signal->plan),
          cp_spectrogram_frames(signal->plan, signal->n_samples), cp_device_name(device).text);
}

static CpStatus save(CpSignal* signal, const char* path, bool is_picture, CpError* error) {
  CpProgressBar progress;
  signal->on_progress = cp_progress_start(&progress);
  CpStatus status = is_picture ? cp_picture_save(signal, &settings.picture, path, error)
                               : cp_signal_save_levels(signal, path, error);
  cp_progress_clear(&progress);
  if (status == CP_OK && settings.times_path) {
    status = cp_signal_save_times(signal, settings.times_path, error);
  }
  if (status == CP_OK && settings.frequencies_path) {
    status = cp_signal_save_frequencies(signal, settings.frequencies_path, error);
  }
  return status;
}

static CpStatus run(const CpOptions* options, CpError* error) {
  CpSignal signal = {.path = options->operands[0]};
  const char* const out_path = options->operands[1];
  CpArrayFormat format;
  const bool is_picture = cp_array_format_by_name(out_path, &format) && format == CP_ARRAY_PNG;
  settings.options.device = options->device;
  CpStatus status = settle_settings(is_picture, error);
  if (status == CP_OK) {
    status = check_outputs(signal.path, out_path, error);
  }
  if (status == CP_OK) {
    status = cp_signal_open(
        &signal, (CpArrayHints){options->shape, options->channel, .on_note = cp_message}, error);
  }
  if (status == CP_OK) {
    status = cp_signal_plan(&signal, options_for(&signal, is_picture), error);
  }
  if (status == CP_OK) {
    announce(&signal);
    status = save(&signal, out_path, is_picture, error);
  }
  cp_signal_close(&signal);
  return status;
}

const CpSubcommand cp_spectrogram_command = {
    .name = "spectrogram",
    .bit = CP_FOR_ARRAYS | CP_FOR_AUDIO_ARRAYS,
    .operands = " IN OUT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Make a signal's spectrogram, as an array or a picture",
    .details =
        "IN is a recording of any length, or an array with one axis. OUT gets bins x frames\n"
        "values, by default those of scipy.signal.spectrogram. A .png is a picture, with a\n"
        "Hann window and a segment and overlap that suit the signal.\n\n"
        "Windows: tukey, boxcar, hann, hamming, blackman, blackmanharris, nuttall,\n"
        "flattop, bartlett, kaiser and gaussian.\n",
    .examples = "  collaparte spectrogram concert.flac concert.png --log-frequency\n"
                "  collaparte spectrogram take.wav s.npy --times t.npy --frequencies f.npy\n"
                "  collaparte spectrogram x.npy s.fits --rate 1e4 --segment 2048 --window hann\n",
    .run = run,
    .options = OPTIONS,
    .settings = &settings,
};
