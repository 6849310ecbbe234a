// The statistics of tiles, on all cores.
//
// A band is a row of tiles. A core takes a group of neighbours in a band, or, if there are too few
// groups to keep all cores busy, a slice of one.
#include "base/error.h"
#include "gpu/arrays/stats/columns_cpu.h"
#include "gpu/arrays/stats/stats_cpu.h"
#include "gpu/arrays/stats/tally_cpu.h"

#include <stdlib.h>

enum {
  MAX_SLICES = 64, // Of a window. The cores have no say, so that any machine gives the same bits
  MIN_SLICE_VALUES = 1 << 16,
  MAX_ASPECT = 8, // A wider tile would spend too long on merging its columns
};

// What the cores share while a window of values is at hand.
typedef struct {
  const CpStatsJob* job;
  const CpStats* batches;
  CpStats* tiles;
  bool is_wide;       // Whether each tile is a group, and is walked row by row
  size_t group_width; // In columns
  CpBox box;
  const void* values; // From the box's top left
  size_t first_band, groups_across;
  size_t n_slices; // Of each group
  CpMoments (*slices)[CP_MAX_COLUMNS];
} Window;

// What the window holds of a group.
typedef struct {
  CpBox box;
  CpStats* tiles;
  size_t n_tiles;
  size_t n_begun; // The first so many have values in earlier windows
  CpLimits limits;
} Group;

static size_t band_of(const CpStatsJob* job, size_t row) {
  return row / job->height * job->tiling.down + row % job->height / job->tiling.height;
}

static Group group_at(const Window* window, size_t index) {
  const CpStatsJob* const job = window->job;
  const CpBox all = window->box;
  const size_t band = window->first_band + index / window->groups_across;
  const size_t left =
      (all.left / window->group_width + index % window->groups_across) * window->group_width;
  const CpTile corner = cp_tile_at(job, band * job->tiling.across);
  const size_t top = corner.first / job->pitch;
  const CpBox box = {MAX(left, all.left), MIN(left + window->group_width, all.right),
                     MAX(top, all.top), MIN(top + corner.height, all.bottom)};
  const size_t first = box.left / job->tiling.width;
  const size_t n_tiles = howmany(box.right, job->tiling.width) - first;
  const size_t n_begun_in_row = box.left % job->tiling.width ? 1 : 0;
  return (Group){box, window->tiles + band * job->tiling.across + first, n_tiles,
                 box.top > top ? n_tiles : n_begun_in_row,
                 cp_limits_kept(window->batches[corner.batch])};
}

static void measure(const Window* window, CpBox box, CpLimits limits, CpMoments* tiles) {
  const CpStatsJob* const job = window->job;
  const void* const values = cp_value_at(
      job, window->values, (box.top - window->box.top) * job->pitch + box.left - window->box.left);
  const size_t width = box.right - box.left;
  if (window->is_wide) { // A slice may have no columns
    const size_t length = width ? (box.bottom - box.top - 1) * job->pitch + width : 0;
    *tiles = cp_span_measure((CpValueRange){job, values, length, 0, width}, limits);
  } else {
    cp_columns_measure(job, values, box, limits, tiles);
  }
}

static void store(Group group, const CpMoments* found) {
  for (size_t i = 0; i < group.n_tiles; ++i) {
    group.tiles[i] = cp_moments_to_stats(
        i < group.n_begun ? cp_moments_merge(cp_moments_from_stats(group.tiles[i]), found[i])
                          : found[i]);
  }
}

static void measure_groups(void* context, CpPiece groups) {
  CpMoments found[CP_MAX_COLUMNS];
  for (size_t i = groups.first; i < groups.end; ++i) {
    const Group group = group_at(context, i);
    measure(context, group.box, group.limits, found);
    store(group, found);
  }
}

static void narrow_to_slice(size_t* first, size_t* end, size_t slice, size_t n_slices) {
  const size_t length = *end - *first;
  *end = *first + length * (slice + 1) / n_slices;
  *first += length * slice / n_slices;
}

static void measure_slices(void* context, CpPiece slices) {
  const Window* const window = context;
  const size_t n_slices = window->n_slices;
  for (size_t i = slices.first; i < slices.end; ++i) {
    const Group group = group_at(window, i / n_slices);
    CpBox box = group.box;
    if (window->is_wide && box.bottom - box.top < n_slices) {
      narrow_to_slice(&box.left, &box.right, i % n_slices, n_slices);
    } else {
      narrow_to_slice(&box.top, &box.bottom, i % n_slices, n_slices);
    }
    measure(window, box, group.limits, window->slices[i]);
  }
}

static void merge_slices(void* context, CpPiece groups) {
  const Window* const window = context;
  for (size_t i = groups.first; i < groups.end; ++i) {
    const Group group = group_at(window, i);
    CpMoments(*const slices)[CP_MAX_COLUMNS] = window->slices + i * window->n_slices;
    for (size_t slice = 1; slice < window->n_slices; ++slice) {
      for (size_t tile = 0; tile < group.n_tiles; ++tile) {
        slices[0][tile] = cp_moments_merge(slices[0][tile], slices[slice][tile]);
      }
    }
    store(group, slices[0]);
  }
}

static void measure_window(Window* window) {
  const CpBox box = window->box;
  window->first_band = band_of(window->job, box.top);
  window->groups_across = howmany(box.right, window->group_width) - box.left / window->group_width;
  const size_t n_groups =
      (band_of(window->job, box.bottom - 1) + 1 - window->first_band) * window->groups_across;
  const size_t n_values = (box.bottom - box.top) * (box.right - box.left);
  window->n_slices = MIN(MAX_SLICES, n_values / MIN_SLICE_VALUES) / n_groups;
  if (window->n_slices > 1) {
    cp_share_work(n_groups * window->n_slices, 1, measure_slices, window);
    cp_share_work(n_groups, 1, merge_slices, window);
  } else {
    cp_share_values(n_groups, n_values, measure_groups, window);
  }
}

// A window is whole rows, or lies within one.
static CpStatus measure_windows(Window* window, const CpStatsSource* source, CpError* error) {
  const CpStatsJob* const job = window->job;
  const size_t total = job->n_batches * job->length;
  const size_t most_rows = source->window / job->pitch;
  for (size_t start = 0, count = 0; start < total; start += count) {
    const size_t top = start / job->pitch;
    const size_t left = start % job->pitch;
    count = most_rows ? MIN(most_rows * job->pitch, total - start)
                      : MIN(source->window, job->pitch - left);
    window->box =
        (CpBox){left, MIN(left + count, job->width), top, top + howmany(count, job->pitch)};
    if (left < job->width) {
      const CpStatus status = cp_source_fetch(source, job, start, count, &window->values, error);
      if (status) {
        return status;
      }
      measure_window(window);
    }
  }
  return CP_OK;
}

CpStatus cp_stats_cpu_tiles(const CpStatsJob* job, const CpStatsSource* source,
                            const CpStats* results, CpStats* tiles, CpError* error) {
  const CpStatsTiling tile = job->tiling;
  const size_t widest = MIN(MAX_ASPECT * tile.height, CP_MAX_COLUMNS);
  Window window = {job, results, tiles, .is_wide = tile.width > widest};
  window.group_width = window.is_wide ? tile.width : CP_MAX_COLUMNS / tile.width * tile.width;
  window.slices = malloc(MAX_SLICES * sizeof *window.slices);
  if (!window.slices) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpStatus status = measure_windows(&window, source, error);
  free(window.slices);
  return status;
}
