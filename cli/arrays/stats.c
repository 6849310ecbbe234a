// `collaparte stats`
#include "base/error.h"
#include "cli/arrays/stats_output.h"
#include "cli/commands.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/device_name.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
  double sigma; ///< 0 if not given, like the other numbers
  int rounds, offset;
  int tile_width, tile_height;
  bool batch, tiles, json;
} Settings;

static Settings settings;

static void print_report(const CpStatsReport* report, CpDevice device) {
  fprintf(stderr, "collaparte: measured on %s\n", cp_device_name(device).text);
  if (settings.json) {
    cp_stats_print_json(report);
  } else {
    cp_stats_print_csv(report);
  }
}

static CpStatus run(const CpOptions* options, CpError* error) {
  if (settings.rounds && settings.sigma == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--rounds counts rounds of clipping, so it needs --sigma");
  }
  CpProgressBar progress;
  const CpStatsRequest request = {
      .path = options->operands[0],
      .hints = {options->shape, options->channel, .on_note = cp_message},
      .is_batched = settings.batch,
      .wants_tiles = settings.tiles || settings.tile_width || settings.tile_height,
      .options = {.device = options->device,
                  .offset = (size_t)settings.offset,
                  .sigma = settings.sigma,
                  .rounds = settings.rounds,
                  .tile_width = (size_t)settings.tile_width,
                  .tile_height = (size_t)settings.tile_height,
                  .on_progress = cp_progress_start(&progress)},
  };
  CpStatsReport report;
  const CpStatus status = cp_stats_of_file(&request, &report, error);
  cp_progress_clear(&progress);
  if (status == CP_OK) {
    print_report(&report, options->device);
  }
  cp_stats_report_clear(&report);
  return status;
}

#define FIELD(kind, field) CP_FIELD(Settings, kind, field)

static const CpOption OPTIONS[] = {
    {"sigma", "K", FIELD(NUMBER, sigma), .min = 0.01, .max = 1e6,
     .help = "Clip the values beyond K deviations from the mean"},
    {"rounds", "N", FIELD(INTEGER, rounds), .min = 1, .max = CP_STATS_MAX_ROUNDS,
     .help = "Clip at most N times (default: 5)"},
    {"batch", FIELD(FLAG, batch), .help = "Measure each array along the first axis apart"},
    {"offset", "N", FIELD(INTEGER, offset), .max = INT_MAX,
     .help = "Ignore the last N values of each row"},
    {"tiles", FIELD(FLAG, tiles), .help = "Give the results of each tile"},
    {"tile-width", "N", FIELD(INTEGER, tile_width), .min = 1, .max = INT_MAX,
     .help = "The columns of a tile (default: 512, or 4096 in 1-D)"},
    {"tile-height", "N", FIELD(INTEGER, tile_height), .min = 1, .max = INT_MAX,
     .help = "The rows of a tile (default: 16)"},
    {"json", FIELD(FLAG, json), .help = "Print a JSON list, with an object for each batch"},
    {0},
};

const CpSubcommand cp_stats_command = {
    .name = "stats",
    .bit = CP_FOR_ARRAYS | CP_FOR_AUDIO_ARRAYS,
    .operands = " IN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the mean, deviation and range of an array, clipped or not",
    .details = "IN is .npy, FITS, PNG, audio, Haar binary or text, or raw float32, and may be\n"
               "larger than memory. NaN and infinities are blanks. The deviation is the\n"
               "population's. Prints CSV: batch,mean,sd,count,min,max\n",
    .examples = "  collaparte stats image.fits --sigma 3\n"
                "  collaparte stats frames.npy --batch --json\n"
                "  collaparte stats scan.raw --shape 4096x1040 --offset 16\n"
                "  collaparte stats image.fits --tile-width 256 --tile-height 256 > tiles.csv\n",
    .run = run,
    .options = OPTIONS,
    .settings = &settings,
};
