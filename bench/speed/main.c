// collaparte-bench: the speed of each job on synthetic data, as lines of name<TAB>value.
#include "base/gpu_queues.h"
#include "bench/speed/rows.h"
#include "tests/support/require.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
  EXIT_USAGE = 2
};

static const struct {
  const char* name;
  bool (*run)(const CpBench* bench);
  const char* help;
} ROWS[] = {
#ifdef CP_BENCH_CUDA
    {"limit", cp_bench_limits, "the card's bandwidths, and the round trip of an empty kernel"},
#endif
    {"remas_150s_hop_us", cp_bench_remas_150, "the remas method, on a score of 150 s"},
    {"remas_1800s_hop_us", cp_bench_remas_1800, "the same, on 30 minutes"},
    {"remas_7200s_hop_us", cp_bench_remas_7200, "the same, on two hours with every cell live"},
    {"follow_hop_us", cp_bench_follow, "the default method, on a 30-minute score"},
    {"follow_paced_p99_us", cp_bench_follow_paced, "the same at a hop every 10 ms"},
    {"repertoire_hop_ms", cp_bench_repertoire, "the default method, on 100 hours of scores"},
    {"replay_hour_ms", cp_bench_replay, "twelve 5-minute recordings at once"},
    {"stats", cp_bench_stats, "statistics, plain and clipped, of large and awkward arrays"},
    {"haar", cp_bench_haar, "the Haar transform of large, small and awkward arrays"},
    {"clean", cp_bench_clean, "multi-scale CLEAN at 3072 by 3072, and at awkward sizes"},
    {"spectrogram", cp_bench_spectrogram, "an hour at 48 kHz, a small graph, and awkward sizes"},
};

enum {
  N_ROWS = sizeof ROWS / sizeof *ROWS
};

static void print_help(void) {
  puts("Usage: collaparte-bench [--device DEVICE] [--small] [PREFIX...]\n\n"
       "Times the rows whose names start with a PREFIX, or all, each with its related figures.\n"
       "A result that strays from the player, or on a GPU from the CPU's, is an error.\n\n"
       "  --device DEVICE      auto (a GPU if there is one), cpu, gpu or gpu:N\n"
       "  --small              shrink the work, to test this program\n\n"
       "Rows:");
  for (size_t i = 0; i < N_ROWS; ++i) {
    printf("  %-20s %s\n", ROWS[i].name, ROWS[i].help);
  }
}

static CpDevice choose_device(const char* name) {
  if (strcmp(name, "auto") == 0) {
    name = cp_gpu_count(NULL) > 0 ? "gpu" : "cpu";
  }
  if (strcmp(name, "cpu") == 0 || strcmp(name, "gpu") == 0) {
    return (CpDevice){*name == 'c' ? CP_DEVICE_CPU : CP_DEVICE_GPU, 0};
  }
  char* end = NULL;
  const long index = strncmp(name, "gpu:", 4) == 0 ? strtol(name + 4, &end, 10) : -1;
  if (index < 0 || index > INT_MAX || end == name + 4 || *end) {
    errx(EXIT_USAGE, "--device takes auto, cpu, gpu or gpu:N, not '%s'", name);
  }
  return (CpDevice){CP_DEVICE_GPU, (int)index};
}

static void select_rows(const char* prefix, bool selected[N_ROWS]) {
  bool found = false;
  for (size_t i = 0; i < N_ROWS; ++i) {
    if (strncmp(ROWS[i].name, prefix, strlen(prefix)) == 0) {
      found = selected[i] = true;
    }
  }
  if (!found) {
    errx(EXIT_USAGE, "no row starts with '%s'; --help lists them", prefix);
  }
}

static void print_device(CpDevice device) {
  CpGpuInfo info = {.name = "CPU"};
  CpError error;
  if (device.kind == CP_DEVICE_GPU) {
    cp_require(cp_gpu_info(device.index, &info, &error) == CP_OK, error.message);
  }
  printf("device\t%s\n", info.name);
}

int main(int argc, char** argv) {
  static const struct option options[] = {
      {"device", required_argument, NULL, 'd'},
      {"small", no_argument, NULL, 's'},
      {"help", no_argument, NULL, 'h'},
      {0},
  };
  cp_ask_for_more_gpu_queues();
  CpBench bench = {0};
  const char* device = "auto";
  for (int code; (code = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (code) {
    case 'd':
      device = optarg;
      break;
    case 's':
      bench.small = true;
      break;
    case 'h':
      print_help();
      return EXIT_SUCCESS;
    default:
      return EXIT_USAGE;
    }
  }
  bool selected[N_ROWS] = {false};
  for (int i = optind; i < argc; ++i) {
    select_rows(argv[i], selected);
  }
  bench.device = choose_device(device);
  print_device(bench.device);
  bool all_right = true;
  for (size_t i = 0; i < N_ROWS; ++i) {
    if (selected[i] || optind == argc) {
      all_right &= ROWS[i].run(&bench);
    }
  }
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
