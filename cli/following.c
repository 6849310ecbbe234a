#include "cli/following.h"

#include <stdio.h>

static void announce(CpDevice device) {
  CpGpuInfo gpu;
  if (device.kind == CP_DEVICE_GPU && cp_gpu_info(device.index, &gpu, NULL) == CP_OK) {
    fprintf(stderr, "collaparte: following on gpu:%d (%s)\n", device.index, gpu.name);
  } else {
    fputs("collaparte: following on the cpu\n", stderr);
  }
}

CpStatus cp_following_start(const CpOptions* options, const CpScore* score, int sample_rate,
                            CpFollower** follower, CpError* error) {
  CpFollowerOptions settings = {
      .sample_rate = sample_rate,
      .device = options->device,
      .tuning_hz = options->tuning_hz,
      .transpose = options->transpose,
      .bpm = options->bpm,
  };
  CpStatus status = CP_OK;
  if (options->from_bar >= 0) {
    status = cp_score_find_bar(score, options->from_bar, &settings.from_quarter, error);
  }
  if (status == CP_OK) {
    status = cp_follower_new(score, &settings, follower, error);
  }
  if (status == CP_OK) {
    announce(cp_follower_device(*follower));
  }
  return status;
}
