#include "jack_client/capture.h"

#include <sys/param.h>

enum {
  MIN_PERIOD_FRAMES = 16,
};

bool cp_capture_init(CpCapture* capture, size_t n_frames) {
  *capture = (CpCapture){0};
  return cp_ring_init(&capture->samples, sizeof(float), n_frames) &&
         cp_ring_init(&capture->periods, sizeof(CpPeriod), n_frames / MIN_PERIOD_FRAMES);
}

void cp_capture_clear(CpCapture* capture) {
  cp_ring_clear(&capture->samples);
  cp_ring_clear(&capture->periods);
}

bool cp_capture_write(CpCapture* capture, const CpPeriod* period, const float* samples) {
  // The samples go first, so that they are there when the reader sees their period.
  if (cp_ring_space(&capture->periods) > 0 &&
      cp_ring_write(&capture->samples, samples, period->n_frames)) {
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

const float* cp_capture_read(CpCapture* capture, size_t n_frames, uint64_t* n_lost) {
  CpPeriod* const unread = &capture->unread;
  *n_lost = 0;
  while (capture->n_gathered < n_frames) {
    if (unread->n_frames == 0 && !open_period(capture)) {
      capture->due_frame = capture->hop_frame + n_frames;
      return NULL;
    }
    if (unread->frame != capture->hop_frame + capture->n_gathered) {
      *n_lost = unread->frame - capture->hop_frame;
      capture->hop_frame = unread->frame;
      capture->n_gathered = 0;
      return NULL;
    }
    const size_t count = cp_ring_read(&capture->samples, capture->hop + capture->n_gathered,
                                      MIN(n_frames - capture->n_gathered, unread->n_frames));
    capture->n_gathered += count;
    unread->frame += count;
    unread->n_frames -= count;
  }
  capture->hop_frame += n_frames;
  capture->n_gathered = 0;
  return capture->hop;
}

CpPhase cp_capture_phase(const CpCapture* capture) {
  CpPhase phase = capture->period.phase;
  if (phase.rolling && capture->before.rolling && phase.quarter > capture->before.quarter) {
    const double unread_share = (double)capture->unread.n_frames / (double)capture->period.n_frames;
    phase.quarter -= unread_share * (phase.quarter - capture->before.quarter);
  }
  return phase;
}
