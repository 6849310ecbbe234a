// `collaparte haar`
#include "offline/arrays/haar.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/device_name.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
  const char* steps;
  bool inverse, text;
  const char* gpu;
  const char* blocksize;
  bool minus_one; ///< A trailing count of -1, which looks like an option
} Settings;

static Settings settings;

static bool parse_whole(const char* text, int* number) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  *number = (int)MAX(-1, MIN(value, INT_MAX));
  return end != text && !*end;
}

static CpStatus find_steps(const CpOptions* options, CpHaarJob* job, CpError* error) {
  const bool trails = options->n_operands > 2;
  if (trails + settings.minus_one + (settings.steps != NULL) > 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the number of steps is given twice");
  }
  const char* const text = trails ? options->operands[2] : settings.steps;
  job->has_steps = text || settings.minus_one;
  job->options.steps = job->has_steps ? CP_HAAR_ALL_STEPS : 1;
  if (text && strcmp(text, "all") != 0 && !parse_whole(text, &job->options.steps)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the steps must be a whole number or all, not '%s'",
                   text);
  }
  return CP_OK;
}

static CpStatus find_device(CpDevice* device, CpError* error) {
  if (!settings.gpu) {
    return CP_OK;
  }
  if (device->kind != CP_DEVICE_AUTO) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "give --gpu or --device, not both");
  }
  device->kind = CP_DEVICE_GPU;
  return parse_whole(settings.gpu, &device->index) && device->index >= 0
             ? CP_OK
             : CP_FAIL(error, CP_ERR_ARGUMENT, "--gpu takes a GPU's number or list, not '%s'",
                       settings.gpu);
}

static void report(const CpHaarOptions* done) {
  fprintf(stderr, "collaparte: %d %sstep%s on %zu x %zu float32 values, on %s\n", done->steps,
          done->inverse ? "inverse " : "", done->steps == 1 ? "" : "s", done->height, done->width,
          cp_device_name(done->device).text);
}

static CpStatus run(const CpOptions* options, CpError* error) {
  if (settings.gpu && strcmp(settings.gpu, "list") == 0) {
    return cp_devices_command(options, error);
  }
  if (options->n_operands < 2) { // Not left to the parser, as `-gpu list` stands alone
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s is missing from `haar IN OUT`",
                   options->n_operands ? "OUT" : "IN");
  }
  CpProgressBar progress;
  CpHaarJob job = {.in_path = options->operands[0],
                   .out_path = options->operands[1],
                   .hints = {options->shape, options->channel, .on_note = cp_message},
                   .is_text = settings.text,
                   .options = {.inverse = settings.inverse, .device = options->device},
                   .on_progress = cp_progress_start(&progress)};
  CpStatus status = find_steps(options, &job, error);
  if (status == CP_OK) {
    status = find_device(&job.options.device, error);
  }
  if (status == CP_OK) {
    status = cp_haar_job_run(&job, error);
  }
  cp_progress_clear(&progress);
  if (status == CP_OK) {
    report(&job.options);
  }
  return status;
}

#define FIELD(kind, field) CP_FIELD(Settings, kind, field)

static const CpOption OPTIONS[] = {
    {"steps", "N|all", FIELD(TEXT, steps), .help = "Take this many steps (default: 1)"},
    {"inverse", FIELD(FLAG, inverse), .help = "Turn the coefficients of that many steps back"},
    {"text", FIELD(FLAG, text), .help = "Write Haar text, whatever the extension"},
    {"gpu", "N|list", FIELD(TEXT, gpu), .help = "The same as --device gpu:N; or list the devices"},
    {"blocksize", "N", FIELD(TEXT, blocksize), .help = "Ignored"},
    {"1", FIELD(FLAG, minus_one)},
    {0},
};

const CpSubcommand cp_haar_command = {
    .name = "haar",
    .bit = CP_FOR_ARRAYS | CP_FOR_AUDIO_ARRAYS,
    .operands = " IN OUT",
    .max_operands = 3,
    .summary = "Take the 2-D Haar wavelet transform of an image, or undo it",
    .details = "IN is .npy, FITS, PNG, audio, Haar binary or text, or raw float32, of any size.\n"
               "OUT has the same size, and its format follows its extension. Only FITS records\n"
               "the steps; with any other file, --inverse needs the same number. The number may\n"
               "also follow OUT, and one dash will do for any option.\n",
    .examples = "  collaparte haar image.png coefficients.npy --steps 3\n"
                "  collaparte haar coefficients.npy image.fits --steps 3 --inverse\n"
                "  collaparte haar frame.raw pyramid.raw --shape 480x640 --steps all\n"
                "  collaparte haar -inverse -text pyramid.data image.txt 4\n",
    .run = run,
    .options = OPTIONS,
    .settings = &settings,
    .takes_one_dash = true,
};
