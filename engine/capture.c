#include "engine/capture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  MAX_PERIODS = 4096, // Hosts split blocks, so a few may be of a single frame
};

bool cp_capture_init(CpCapture* capture, size_t n_waiting, size_t n_gathered) {
  *capture = (CpCapture){.gathered = calloc(n_gathered, sizeof(float))};
  return capture->gathered && cp_ring_init(&capture->samples, sizeof(float), n_waiting) &&
         cp_ring_init(&capture->periods, sizeof(CpPeriod), MAX_PERIODS);
}

void cp_capture_clear(CpCapture* capture) {
  cp_ring_clear(&capture->samples);
  cp_ring_clear(&capture->periods);
  free(capture->gathered);
}

static void write_silence(CpRing* samples, size_t n_frames) {
  static const float zeros[256];
  for (size_t count = 0; n_frames > 0; n_frames -= count) {
    count = MIN(n_frames, sizeof zeros / sizeof *zeros);
    cp_ring_write(samples, zeros, count);
  }
}

bool cp_capture_write(CpCapture* capture, const CpPeriod* period, const float* samples) {
  if (cp_ring_space(&capture->periods) > 0 &&
      cp_ring_space(&capture->samples) >= period->n_frames) {
    // The samples go first, so that they are there when the reader sees their period.
    if (samples) {
      cp_ring_write(&capture->samples, samples, period->n_frames);
    } else {
      write_silence(&capture->samples, period->n_frames);
    }
    cp_ring_write(&capture->periods, period, 1);
  }
  return period->frame + period->n_frames >= capture->due_frame;
}

static bool open_period(CpCapture* capture) {
  if (!cp_ring_read(&capture->periods, &capture->unread, 1)) {
    return false;
  }
  capture->before = capture->period.phase;
  capture->period = capture->unread;
  return true;
}

static bool is_at_gap(const CpCapture* capture) {
  return capture->unread.frame != capture->frame + capture->n_gathered;
}

bool cp_capture_gather(CpCapture* capture, size_t n_frames) {
  CpPeriod* const unread = &capture->unread;
  while (capture->n_gathered < n_frames && !is_at_gap(capture)) {
    if (unread->n_frames > 0) {
      const size_t count = cp_ring_read(&capture->samples, capture->gathered + capture->n_gathered,
                                        MIN(n_frames - capture->n_gathered, unread->n_frames));
      capture->n_gathered += count;
      unread->frame += count;
      unread->n_frames -= count;
    } else if (!open_period(capture)) {
      capture->due_frame = capture->frame + n_frames;
      break;
    }
  }
  return capture->n_gathered >= n_frames;
}

void cp_capture_consume(CpCapture* capture, size_t n_frames) {
  capture->frame += n_frames;
  capture->n_gathered -= n_frames;
  memmove(capture->gathered, capture->gathered + n_frames, capture->n_gathered * sizeof(float));
}

uint64_t cp_capture_skip_gap(CpCapture* capture) {
  if (!is_at_gap(capture)) {
    return 0;
  }
  const uint64_t n_lost = capture->unread.frame - capture->frame;
  capture->frame = capture->unread.frame;
  capture->n_gathered = 0;
  return n_lost;
}

CpPhase cp_capture_phase(const CpCapture* capture) {
  CpPhase phase = capture->period.phase;
  if (phase.rolling && capture->before.rolling && phase.quarter > capture->before.quarter) {
    const double unread_share = (double)capture->unread.n_frames / (double)capture->period.n_frames;
    phase.quarter -= unread_share * (phase.quarter - capture->before.quarter);
  }
  return phase;
}
