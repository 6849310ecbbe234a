// The attacks of single notes, to a fraction of a hop.
#include "gpu/align/constants.h"
#include "gpu/align/path.h"
#include "gpu/formula.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
  REACH_HOPS = 30,
  PEAK_HOPS = 2, // On each side
};

// How far a note may lie from its step in one direction: halfway to where its pitch comes again.
static double limit(const CpPath* path, int step, int pitch, int way) {
  const double hop = path->steps[step].hop;
  for (int i = step + way;
       i >= 0 && i < path->count && fabs(path->steps[i].hop - hop) < 2 * REACH_HOPS; i += way) {
    if (memchr(path->steps[i].played.struck, pitch, CP_EVENT_NOTES)) {
      return (path->steps[i].hop + hop) / 2;
    }
  }
  return fmin(fmax(hop + way * REACH_HOPS, 0), path->stored->count - 1);
}

double cp_path_note_hop(const CpPath* path, int step, int pitch) {
  const CpStoredEvidence* const stored = path->stored;
  const int last = (int)limit(path, step, pitch, 1);
  int peak = -1;
  float best = CP_ALIGN_NOTE_HEARD;
  for (int hop = (int)limit(path, step, pitch, -1); hop <= last; ++hop) {
    const float away = fabsf((float)(hop + 0.5 - path->steps[step].hop));
    const float evidence = cp_stored_attack(stored, hop, pitch) - CP_ALIGN_NOTE_SPREAD * away;
    if (evidence > best) {
      best = evidence;
      peak = hop;
    }
  }
  if (peak < 0) {
    return NAN;
  }
  double total = 0;
  double sum = 0;
  for (int hop = MAX(peak - PEAK_HOPS, 0); hop <= MIN(peak + PEAK_HOPS, stored->count - 1); ++hop) {
    const double weight = cp_exp(CP_ALIGN_NOTE_SHARPNESS * cp_stored_attack(stored, hop, pitch));
    total += weight;
    sum += weight * (hop + 0.5);
  }
  return sum / total + cp_max(1 - cp_stored_attack(stored, peak, pitch) / CP_ALIGN_NOTE_CLEAR, 0);
}

static int compare_hops(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

void cp_path_sharpen(CpPath* path) {
  for (int index = 0; index < path->count; ++index) {
    CpPathStep* const step = &path->steps[index];
    const uint8_t* const struck = step->played.struck;
    double hops[CP_EVENT_NOTES];
    int count = 0;
    for (int i = 0; i < CP_EVENT_NOTES && struck[i] != CP_NO_NOTE; ++i) {
      hops[count] = cp_path_note_hop(path, index, struck[i]);
      count += hops[count] >= 0;
    }
    if (count > 0) {
      qsort(hops, (size_t)count, sizeof *hops, compare_hops);
      step->hop = (hops[(count - 1) / 2] + hops[count / 2]) / 2;
    }
    step->hop = index ? fmax(step->hop, step[-1].hop) : step->hop;
  }
}
