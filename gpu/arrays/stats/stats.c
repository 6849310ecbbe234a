// The plan: checks its options, and brings the values to a back end.
#include "base/error.h"
#include "gpu/arrays/stats/stats_cpu.h"
#include "gpu/cores.h"
#include "gpu/module.h"

#include <stdlib.h>

enum {
  READ_BYTES = 32 << 20,         // Less would stay in the cache, but cores would meet more often
  UPLOAD_READ_BYTES = 256 << 20, // A batch that fits is uploaded once, and not once a round
  MEMORY_BYTES = 256 << 20,      // Between two reports of progress
  TILE_WIDTH = 512,
  TILE_HEIGHT = 16,
  LINE_TILE_WIDTH = 4096,
};

struct CpStatsPlan {
  CpStatsJob job;
  size_t window_bytes; // 0 if the caller has no wish
  CpOnProgress on_progress;
  const CpStatsModule* module; // NULL on the CPU
  CpStatsCuda* cuda;
  size_t room_bytes; // On the GPU
};

static size_t or_else(size_t value, size_t fallback) {
  return value ? value : fallback;
}

static CpStatus check(const CpStatsOptions* options, CpError* error) {
  if (options->type != CP_FLOAT32 && options->type != CP_FLOAT64) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the values must be float32 or float64");
  }
  if (options->width == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the width must be at least 1");
  }
  if (options->offset >= options->width) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "an offset of %zu leaves nothing of rows of %zu values",
                   options->offset, options->width);
  }
  if (!isfinite(options->sigma) || options->sigma < 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "sigma must be a positive number, not %g",
                   options->sigma);
  }
  if (options->rounds < 0 || options->rounds > CP_STATS_MAX_ROUNDS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "clipping takes from 1 to %d rounds, not %d",
                   CP_STATS_MAX_ROUNDS, options->rounds);
  }
  const double count = (double)options->width * (double)or_else(options->height, 1) *
                       (double)or_else(options->depth, 1) * (double)or_else(options->n_batches, 1);
  if (count > 0x1p53) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%g values are too many: the limit is 2^53", count);
  }
  return CP_OK;
}

static CpStatsJob describe(const CpStatsOptions* options) {
  const size_t height = or_else(options->height, 1);
  const size_t depth = or_else(options->depth, 1);
  const int rounds = options->rounds ? options->rounds : CP_STATS_DEFAULT_ROUNDS;
  CpStatsJob job = {
      .type = options->type,
      .n_batches = or_else(options->n_batches, 1),
      .length = depth * height * options->width,
      .pitch = options->width,
      .width = options->width - options->offset,
      .height = height,
      .tiling.width = or_else(options->tile_width, height > 1 ? TILE_WIDTH : LINE_TILE_WIDTH),
      .tiling.height = or_else(options->tile_height, height > 1 ? TILE_HEIGHT : 1),
      .limits = cp_limits_finite(),
      .rule = {options->sigma, options->sigma > 0 ? rounds : 0},
  };
  job.tiling.width = MIN(job.tiling.width, job.width);
  job.tiling.height = MIN(job.tiling.height, height);
  job.tiling.across = howmany(job.width, job.tiling.width);
  job.tiling.down = howmany(height, job.tiling.height);
  job.tiling.count = job.n_batches * depth * job.tiling.down * job.tiling.across;
  return job;
}

CpStatus cp_stats_new(const CpStatsOptions* options, CpStatsPlan** plan, CpError* error) {
  *plan = NULL;
  CpStatus status = check(options, error);
  if (status) {
    return status;
  }
  CpStatsPlan* const made = calloc(1, sizeof *made);
  if (!made) {
    return CP_OUT_OF_MEMORY(error);
  }
  cp_cores_retain();
  made->job = describe(options);
  made->window_bytes = options->window_bytes;
  made->on_progress = options->on_progress;
  if (options->device.kind == CP_DEVICE_GPU) {
    const int index = options->device.index;
    made->module = cp_module_find(index, "cp_cuda_stats", error);
    status = made->module ? made->module->open(index, &made->cuda, &made->room_bytes, error)
                          : CP_ERR_DEVICE;
  }
  if (status) {
    cp_stats_free(made);
    return status;
  }
  *plan = made;
  return CP_OK;
}

void cp_stats_free(CpStatsPlan* plan) {
  if (plan) {
    if (plan->module && plan->cuda) {
      plan->module->close(plan->cuda);
    }
    free(plan);
    cp_cores_release();
  }
}

CpStatsTiling cp_stats_tiling(const CpStatsPlan* plan) {
  return plan->job.tiling;
}

// Runs a job that covers the plan's values from `first` on.
static CpStatus upload(const CpStatsPlan* plan, const CpStatsSource* source,
                       const CpStatsJob* piece, size_t first, CpStats* results, void* stream,
                       CpError* error) {
  const void* values = NULL;
  const CpStatus status =
      cp_source_fetch(source, &plan->job, first, piece->n_batches * piece->length, &values, error);
  return status ? status
                : plan->module->run(plan->cuda, piece, values, results, NULL, stream, error);
}

// A batch that is larger than the window goes through it once a round.
static CpStatus upload_in_pieces(const CpStatsPlan* plan, const CpStatsSource* source, size_t batch,
                                 CpStats* result, void* stream, CpError* error) {
  const CpStatsJob* const job = &plan->job;
  CpStatsJob piece = *job;
  piece.n_batches = 1;
  piece.rule.rounds = 0;
  CpClip clip = cp_clip_start(job->limits, job->rule.rounds);
  while (!cp_clip_is_over(clip)) {
    CpMoments kept = cp_moments_none();
    piece.limits = clip.limits;
    for (size_t first = 0; first < job->length; first += piece.length) {
      piece.length = MIN(source->window, job->length - first);
      piece.first_column = first % job->pitch;
      const CpStatus status =
          upload(plan, source, &piece, batch * job->length + first, result, stream, error);
      if (status) {
        return status;
      }
      kept = cp_moments_merge(kept, cp_moments_from_stats(*result));
    }
    clip = cp_clip_advance(clip, kept, job->rule.sigma);
  }
  *result = cp_moments_to_stats(clip.kept);
  return CP_OK;
}

static CpStatus upload_batches(const CpStatsPlan* plan, const CpStatsSource* source,
                               CpStats* results, void* stream, CpError* error) {
  const size_t at_once = source->window / plan->job.length;
  CpStatsJob piece = plan->job;
  CpStatus status = CP_OK;
  for (size_t batch = 0; !status && batch < plan->job.n_batches; batch += piece.n_batches) {
    piece.n_batches = MIN(or_else(at_once, 1), plan->job.n_batches - batch);
    status =
        at_once ? upload(plan, source, &piece, batch * piece.length, results + batch, stream, error)
                : upload_in_pieces(plan, source, batch, results + batch, stream, error);
  }
  return status;
}

static CpStatus run_from_host(const CpStatsPlan* plan, const CpStatsSource* source,
                              CpStats* results, CpStats* tiles, void* stream, CpError* error) {
  if (plan->module &&
      (plan->module->is_on_device(results) || (tiles && plan->module->is_on_device(tiles)))) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "values on the host must have their results there too");
  }
  CpStatus status = plan->module ? upload_batches(plan, source, results, stream, error)
                                 : cp_stats_cpu(&plan->job, source, results, error);
  if (!status && tiles) { // Quicker than another upload
    status = cp_stats_cpu_tiles(&plan->job, source, results, tiles, error);
  }
  if (!status) {
    cp_tell_progress(plan->on_progress, 1);
  }
  return status;
}

static size_t window_length(const CpStatsPlan* plan, size_t default_bytes) {
  const size_t length =
      or_else(plan->window_bytes, default_bytes) / cp_element_bytes(plan->job.type);
  return MIN(or_else(length, 1), plan->job.n_batches * plan->job.length);
}

CpStatus cp_stats_run(CpStatsPlan* plan, const void* values, CpStats* results, CpStats* tiles,
                      void* stream, CpError* error) {
  if (!values || !results || (uintptr_t)values % cp_element_bytes(plan->job.type)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the values or results are missing or misaligned");
  }
  if (plan->module && plan->module->is_on_device(values)) {
    return plan->module->run(plan->cuda, &plan->job, values, results, tiles, stream, error);
  }
  const CpStatsSource source = {
      .values = values,
      .window = window_length(plan, plan->module ? plan->room_bytes : MEMORY_BYTES),
      .on_progress = plan->on_progress,
  };
  return run_from_host(plan, &source, results, tiles, stream, error);
}

CpStatus cp_stats_run_reader(CpStatsPlan* plan, CpStatsReader reader, CpStats* results,
                             CpStats* tiles, CpError* error) {
  if (!reader.call || !results) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the reader or the results are missing");
  }
  const size_t window =
      window_length(plan, plan->module ? MIN(plan->room_bytes, UPLOAD_READ_BYTES) : READ_BYTES);
  const CpStatsSource source = {
      .reader = reader,
      .buffer = calloc(window, cp_element_bytes(plan->job.type)),
      .window = window,
      .on_progress = plan->on_progress,
  };
  if (!source.buffer) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpStatus status = run_from_host(plan, &source, results, tiles, NULL, error);
  free(source.buffer);
  return status;
}
