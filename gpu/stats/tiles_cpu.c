// The statistics of tiles, on all cores.
#include "gpu/stats/stats_cpu.h"
#include "gpu/stats/tally_cpu.h"

// What the cores share while a window of values is at hand.
typedef struct {
  const CpStatsJob* job;
  const void* values;
  size_t start, end; // Of the values, counted through all batches
  size_t first_tile;
  const CpStats* batches;
  CpStats* tiles;
} Window;

// The first tile in the band of tiles that holds a row, which is counted through all planes.
static size_t band_of(const CpStatsJob* job, size_t row) {
  return (row / job->height * job->tiling.down + row % job->height / job->tiling.height) *
         job->tiling.across;
}

// Adds to each tile what it has in the window.
static void add_to_tiles(void* context, CpPiece tiles) {
  const Window* const window = context;
  const CpStatsJob* const job = window->job;
  for (size_t i = window->first_tile + tiles.first; i < window->first_tile + tiles.end; ++i) {
    const CpTile tile = cp_tile_at(job, i);
    const size_t from = tile.first > window->start ? tile.first : window->start;
    const size_t to =
        cp_least(tile.first + (tile.height - 1) * job->pitch + tile.width, window->end);
    if (from < to) {
      const CpSpan span = {job, cp_value_at(job, window->values, from - window->start), to - from,
                           from - tile.first, tile.width};
      const CpMoments earlier =
          from > tile.first ? cp_moments_from_stats(window->tiles[i]) : cp_moments_none();
      window->tiles[i] = cp_moments_to_stats(cp_moments_merge(
          earlier, cp_span_measure(span, cp_limits_kept(window->batches[tile.batch]))));
    }
  }
}

CpStatus cp_stats_cpu_tiles(const CpStatsJob* job, const CpStatsSource* source,
                            const CpStats* results, CpStats* tiles, CpError* error) {
  const size_t total = job->n_batches * job->length;
  for (size_t start = 0; start < total; start += source->window) {
    const size_t end = start + cp_least(source->window, total - start);
    const void* values = NULL;
    const CpStatus status = cp_source_fetch(source, job, start, end - start, &values, error);
    if (status) {
      return status;
    }
    // A window within one row touches only some tiles of its band.
    const bool is_in_a_row = start / job->pitch == (end - 1) / job->pitch;
    const size_t left = is_in_a_row ? start % job->pitch : 0;
    const size_t right = cp_least(is_in_a_row ? left + end - start : SIZE_MAX, job->width);
    const size_t first = band_of(job, start / job->pitch) + left / job->tiling.width;
    const size_t last = band_of(job, (end - 1) / job->pitch) + (right - 1) / job->tiling.width;
    cp_share_values(last < first ? 0 : last + 1 - first, end - start, add_to_tiles,
                    &(Window){job, values, start, end, first, results, tiles});
  }
  return CP_OK;
}
