#include "jack_client/scribe.h"

#include "base/error.h"

enum {
  BACKLOG_S = 30, // Rides out a disk that has to spin up, or a slow memory stick
  ENTRIES_PER_S = 4 * CP_HOPS_PER_S,
  HOPS_PER_FLUSH = 10, // A kill loses no more than these
};

typedef struct {
  size_t n_frames; ///< Of a hop; 0 for an incident
  CpEstimate estimate;
  CpPhase phase;
  CpIncident incident;
} Entry;

/// Writes the entries up to the next flush, and says whether there may be more.
static bool write_some(CpScribe* scribe) {
  float hop[CP_MAX_HOP_FRAMES];
  for (int n_hops = 0; n_hops < HOPS_PER_FLUSH;) {
    Entry entry;
    if (!cp_ring_read(&scribe->entries, &entry, 1)) {
      return false;
    }
    if (entry.n_frames == 0) {
      cp_recorder_add_incident(scribe->recorder, &entry.incident);
    } else {
      cp_ring_read(&scribe->samples, hop, entry.n_frames);
      cp_recorder_add_hop(scribe->recorder, hop, entry.n_frames, &entry.estimate, &entry.phase);
      ++n_hops;
    }
  }
  return true;
}

static void write_all(void* data) {
  CpScribe* const scribe = data;
  for (bool has_more = true; has_more && !scribe->has_failed;) {
    has_more = write_some(scribe);
    scribe->has_failed = cp_recorder_flush(scribe->recorder, &scribe->error) != CP_OK;
  }
}

CpStatus cp_scribe_start(CpScribe* scribe, CpRecorder* recorder, int sample_rate, CpError* error) {
  *scribe = (CpScribe){.recorder = recorder};
  if (!recorder) {
    return CP_OK;
  }
  if (!cp_ring_init(&scribe->entries, sizeof(Entry), (size_t)BACKLOG_S * ENTRIES_PER_S) ||
      !cp_ring_init(&scribe->samples, sizeof(float), (size_t)BACKLOG_S * (size_t)sample_rate)) {
    return CP_OUT_OF_MEMORY(error);
  }
  return cp_waking_thread_start(&scribe->service, write_all, scribe, error);
}

void cp_scribe_stop(CpScribe* scribe) {
  cp_waking_thread_stop(&scribe->service);
  cp_ring_clear(&scribe->entries);
  cp_ring_clear(&scribe->samples);
}

static bool is_recording(const CpScribe* scribe) {
  return scribe->recorder && !cp_scribe_fault(scribe);
}

void cp_scribe_add_hop(CpScribe* scribe, const float* samples, size_t n_frames,
                       const CpEstimate* estimate, CpPhase phase) {
  if (!is_recording(scribe)) {
    return;
  }
  const Entry entry = {.n_frames = n_frames, .estimate = *estimate, .phase = phase};
  scribe->overflowed = !cp_ring_write(&scribe->samples, samples, n_frames) ||
                       !cp_ring_write(&scribe->entries, &entry, 1);
  if (++scribe->n_hops % HOPS_PER_FLUSH == 0) {
    cp_waking_thread_wake(&scribe->service);
  }
}

void cp_scribe_add_incident(CpScribe* scribe, const CpIncident* incident) {
  if (is_recording(scribe)) {
    scribe->overflowed = !cp_ring_write(&scribe->entries, &(Entry){.incident = *incident}, 1);
  }
}

const char* cp_scribe_fault(const CpScribe* scribe) {
  if (scribe->has_failed) {
    return scribe->error.message;
  }
  return scribe->overflowed ? "the disk is too slow" : NULL;
}
