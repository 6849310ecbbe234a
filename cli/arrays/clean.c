// `collaparte clean`
#include "offline/arrays/clean.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/device_name.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>

/// Whoever names a threshold means to go deep, so then the noise is only a backstop.
#define SIGMAS_WITH_THRESHOLD 2

/// Numbers are negative until given.
typedef struct {
  const char *scales, *mask, *psf_shape;
  double gain, threshold, sigmas, bias;
  int iterations, patch;
} Settings;

static Settings settings = {
    .gain = -1, .threshold = -1, .sigmas = -1, .bias = -1, .iterations = -1, .patch = -1};

static double given_or(double value, double fallback) {
  return value < 0 ? fallback : value;
}

static CpStatus parse_scales(const char* text, CpCleanOptions* options, CpError* error) {
  for (const char* next = text; options->n_scales < CP_CLEAN_MAX_SCALES;) {
    char* end = NULL;
    options->scales[options->n_scales++] = strtod(next, &end);
    if (end == next || (*end && *end != ',')) {
      break;
    }
    if (!*end) {
      return CP_OK;
    }
    next = end + 1;
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT,
                 "--scales takes up to %d radii in pixels, such as 0,4,8, not '%s'",
                 CP_CLEAN_MAX_SCALES, text);
}

static CpStatus apply_settings(CpCleanOptions* options, CpError* error) {
  options->gain = given_or(settings.gain, options->gain);
  options->bias = given_or(settings.bias, options->bias);
  options->threshold = given_or(settings.threshold, options->threshold);
  options->sigmas =
      given_or(settings.sigmas, settings.threshold < 0 ? options->sigmas : SIGMAS_WITH_THRESHOLD);
  options->iterations = (int)given_or(settings.iterations, options->iterations);
  options->patch = (int)given_or(settings.patch, options->patch);
  return settings.scales ? parse_scales(settings.scales, options, error) : CP_OK;
}

static void report(const CpCleanJob* job) {
  static const char* const ENDS[] = {
      [CP_CLEAN_THRESHOLD] = "reached the threshold",
      [CP_CLEAN_NOISE] = "reached the noise (--sigma sets how near)",
      [CP_CLEAN_ITERATIONS] = "reached the limit of iterations",
  };
  const CpCleanInfo* const info = &job->info;
  fprintf(stderr, "collaparte: %d iterations on %s", job->result.iterations,
          cp_device_name(info->device).text);
  fprintf(stderr, " %s\ncollaparte: flux %.6g; beam %.2f x %.2f pixels; components",
          ENDS[job->result.end], job->result.flux, info->beam.major, info->beam.minor);
  for (int s = 0; s < info->n_scales; ++s) {
    fprintf(stderr, "%s %d of scale %g", s ? "," : "", job->result.components[s], info->scales[s]);
  }
  fputc('\n', stderr);
  if (info->n_scales < job->options.n_scales) {
    fputs("collaparte: the other scales were left out, as the PSF hardly shows them\n", stderr);
  }
  if (cp_clean_job_rescales(job)) {
    fprintf(stderr, "collaparte: the restored image is divided by the PSF's peak, %g\n",
            info->psf_peak);
  }
}

static CpStatus run(const CpOptions* options, CpError* error) {
  CpProgressBar progress;
  CpCleanJob job = {.dirty_path = options->operands[0],
                    .psf_path = options->operands[1],
                    .mask_path = settings.mask,
                    .prefix = options->operands[2],
                    .shape = options->shape,
                    .psf_shape = settings.psf_shape,
                    .on_note = cp_message,
                    .options = cp_clean_defaults()};
  job.options.device = options->device;
  job.options.on_progress = cp_progress_start(&progress);
  CpStatus status = apply_settings(&job.options, error);
  if (status == CP_OK) {
    status = cp_clean_job_run(&job, error);
  }
  cp_progress_clear(&progress);
  if (status == CP_OK) {
    report(&job);
  }
  return status;
}

#define FIELD(kind, field) CP_FIELD(Settings, kind, field)

static const CpOption OPTIONS[] = {
    {"scales", "R,R,...", FIELD(TEXT, scales),
     .help = "Radii in pixels; 0 is a point (default: from the beam)"},
    {"gain", "G", FIELD(NUMBER, gain), 0, 1, "Take this share of each peak (default: 0.1)"},
    {"iterations", "N", FIELD(INTEGER, iterations), 0, INT_MAX,
     "Stop after this many (default: 100000)"},
    {"threshold", "T", FIELD(NUMBER, threshold), 0, FLT_MAX, "Stop at this peak, in DIRTY's units"},
    {"sigma", "K", FIELD(NUMBER, sigmas), 0, 1000,
     "Stop at K x the noise (default: 3; 2 with --threshold)"},
    {"bias", "B", FIELD(NUMBER, bias), 0, 0.99, "Favour small scales this much (default: 0.6)"},
    {"mask", "FILE", FIELD(TEXT, mask), .help = "Put components only where this image is not 0"},
    {"patch", "N", FIELD(INTEGER, patch), 0, INT_MAX,
     "Loop on N x N of the PSF (default: chosen; all with --scales)"},
    {"psf-shape", "SHAPE", FIELD(TEXT, psf_shape), .help = "As --shape, for a raw PSF"},
    {0},
};

const CpSubcommand cp_clean_command = {
    .name = "clean",
    .bit = CP_FOR_ARRAYS,
    .operands = " DIRTY PSF OUT_PREFIX",
    .min_operands = 3,
    .max_operands = 3,
    .summary = "Deconvolve a radio image by multi-scale CLEAN",
    .details = "Writes OUT_PREFIX-model, -residual and -restored in the format of DIRTY (FITS,\n"
               ".npy, raw float32 and more), such that DIRTY = model * PSF + residual.\n"
               "The PSF may have any size and any peak value. A PNG's results are .npy.\n",
    .examples = "  collaparte clean dirty.fits psf.fits m87\n"
                "  collaparte clean dirty.npy psf.npy out --scales 0,4,8 --threshold 0.002\n"
                "  collaparte clean wide.fits psf.fits wide --patch 384 --mask sources.fits\n",
    .run = run,
    .options = OPTIONS,
    .settings = &settings,
};
