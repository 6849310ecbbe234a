#include "cli/arrays/stats_output.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

// Where a tile's first value lies in its batch.
typedef struct {
  size_t plane, row, column;
} Corner;

static Corner corner_of(CpStatsTiling tiling, size_t tile) {
  return (Corner){tile / tiling.across / tiling.down,
                  tile / tiling.across % tiling.down * tiling.height,
                  tile % tiling.across * tiling.width};
}

static void print_number(const char* before, double number, int digits, const char* if_none) {
  if (isfinite(number)) {
    printf("%s%.*g", before, digits, number);
  } else {
    printf("%s%s", before, if_none);
  }
}

static void print_cells(CpStats stats) {
  print_number(",", stats.mean, DBL_DIG, "");
  print_number(",", stats.sd, DBL_DIG, "");
  printf(",%zu", stats.count);
  print_number(",", stats.min, DBL_DIG, "");
  print_number(",", stats.max, DBL_DIG, "");
  putchar('\n');
}

static void print_members(CpStats stats) {
  print_number("\"mean\": ", stats.mean, DBL_DECIMAL_DIG, "null");
  print_number(", \"sd\": ", stats.sd, DBL_DECIMAL_DIG, "null");
  printf(", \"count\": %zu", stats.count);
  print_number(", \"min\": ", stats.min, DBL_DECIMAL_DIG, "null");
  print_number(", \"max\": ", stats.max, DBL_DECIMAL_DIG, "null");
}

void cp_stats_print_csv(const CpStatsReport* report) {
  printf("batch,%smean,sd,count,min,max\n", report->tiles ? "plane,row,column," : "");
  const size_t n_tiles = report->tiling.count / report->n_batches;
  for (size_t batch = 0; batch < report->n_batches; ++batch) {
    if (!report->tiles) {
      printf("%zu", batch);
      print_cells(report->batches[batch]);
      continue;
    }
    for (size_t tile = 0; tile < n_tiles; ++tile) {
      const Corner corner = corner_of(report->tiling, tile);
      printf("%zu,%zu,%zu,%zu", batch, corner.plane, corner.row, corner.column);
      print_cells(report->tiles[batch * n_tiles + tile]);
    }
  }
}

static void print_json_tiles(const CpStatsReport* report, size_t batch) {
  const size_t n_tiles = report->tiling.count / report->n_batches;
  puts(", \"tiles\": [");
  for (size_t tile = 0; tile < n_tiles; ++tile) {
    const Corner corner = corner_of(report->tiling, tile);
    printf("    {\"plane\": %zu, \"row\": %zu, \"column\": %zu, ", corner.plane, corner.row,
           corner.column);
    print_members(report->tiles[batch * n_tiles + tile]);
    puts(tile + 1 < n_tiles ? "}," : "}");
  }
  fputs("  ]", stdout);
}

void cp_stats_print_json(const CpStatsReport* report) {
  puts("[");
  for (size_t batch = 0; batch < report->n_batches; ++batch) {
    fputs("  {", stdout);
    print_members(report->batches[batch]);
    if (report->tiles) {
      print_json_tiles(report, batch);
    }
    puts(batch + 1 < report->n_batches ? "}," : "}");
  }
  puts("]");
}
