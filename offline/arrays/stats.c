#include "offline/arrays/stats.h"

#include "base/error.h"

#include <stdlib.h>

// Axes beyond the third count as more planes.
static CpStatus fit_options(const CpStatsRequest* request, const CpArrayInfo* info,
                            CpStatsOptions* options, CpError* error) {
  const size_t* dims = info->shape.dims;
  int rank = info->shape.rank;
  if (request->is_batched && rank == 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s has one axis, and --batch needs at least two",
                   request->path);
  }
  *options = request->options;
  options->type = info->type;
  options->n_batches = request->is_batched ? dims[0] : 1;
  dims += request->is_batched;
  rank -= request->is_batched;
  options->width = dims[rank - 1];
  options->height = rank > 1 ? dims[rank - 2] : 1;
  options->depth =
      cp_shape_count(&info->shape) / (options->n_batches * options->height * options->width);
  if (options->offset >= options->width) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s has rows of %zu values, and --offset %zu leaves none", request->path,
                   options->width, options->offset);
  }
  return CP_OK;
}

static CpStatus read_values(void* file, size_t first, size_t count, void* values, CpError* error) {
  return cp_array_file_read(file, first, count, cp_array_file_info(file)->type, values, error);
}

static CpStatus measure(const CpStatsRequest* request, CpArrayFile* file, CpStatsPlan* plan,
                        CpStatsReport* report, CpError* error) {
  report->tiling = cp_stats_tiling(plan);
  const size_t n_tiles = request->wants_tiles ? report->tiling.count : 0;
  report->batches = calloc(report->n_batches + n_tiles, sizeof(CpStats));
  if (!report->batches) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: there is no memory for %zu results", request->path,
                   report->n_batches + n_tiles);
  }
  report->tiles = n_tiles ? report->batches + report->n_batches : NULL;
  const void* const values = cp_array_file_view(file, cp_array_file_info(file)->type);
  return values ? cp_stats_run(plan, values, report->batches, report->tiles, NULL, error)
                : cp_stats_run_reader(plan, (CpStatsReader){read_values, file}, report->batches,
                                      report->tiles, error);
}

CpStatus cp_stats_of_file(const CpStatsRequest* request, CpStatsReport* report, CpError* error) {
  *report = (CpStatsReport){0};
  CpArrayFile* file = NULL;
  CpStatsPlan* plan = NULL;
  CpStatsOptions options = {0};
  CpStatus status = cp_array_file_open(request->path, &request->hints, &file, error);
  if (status == CP_OK) {
    status = fit_options(request, cp_array_file_info(file), &options, error);
  }
  if (status == CP_OK) {
    status = cp_stats_new(&options, &plan, error);
  }
  if (status == CP_OK) {
    report->n_batches = options.n_batches;
    status = measure(request, file, plan, report, error);
  }
  cp_stats_free(plan);
  cp_array_file_free(file);
  return status;
}

void cp_stats_report_clear(CpStatsReport* report) {
  free(report->batches); // And the tiles, which follow them
  *report = (CpStatsReport){0};
}
