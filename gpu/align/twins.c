#include "gpu/align/twins.h"

#include "base/quarters.h"
#include "gpu/align/constants.h"
#include "gpu/formula.h"

// The first event at or after a position, or else the last, in the chain of an event nearby.
static int seek(const CpPath* path, int event, double quarter) {
  const double from = quarter - CP_SAME_QUARTER;
  while (path->quarters[event] < from && !cp_path_ends_chain(path, event)) {
    ++event;
  }
  while (event > 0 && path->quarters[event - 1] >= from && !cp_path_ends_chain(path, event - 1)) {
    --event;
  }
  return event;
}

// The share of their pitches that two chords have in common.
static float likeness(const uint8_t* own, const uint8_t* other, int semitones) {
  float n_pitches = 0;
  float n_shared = 0;
  for (int i = 0; i < CP_EVENT_NOTES; ++i) {
    const int pitch = own[i] - semitones;
    n_pitches += own[i] != CP_NO_NOTE || other[i] != CP_NO_NOTE;
    n_shared += own[i] != CP_NO_NOTE && pitch >= 0 && pitch < CP_NO_NOTE &&
                memchr(other, pitch, CP_EVENT_NOTES);
  }
  return n_shared / n_pitches;
}

bool cp_twin_fits(const CpPath* path, CpTwin twin) {
  const double shift = path->quarters[twin.event] - path->quarters[cp_twin_mark(twin, 0)->event];
  float total = 0;
  float debt = 0; // Scattered differences are paid off, and a parting of the ways is not
  for (int n = 0, event = twin.event; n < twin.count && debt < CP_ALIGN_TWIN_DEBT; ++n) {
    const int own = cp_twin_mark(twin, n)->event;
    const double quarter = path->quarters[own] + shift;
    event = seek(path, event, quarter);
    const float share =
        fabs(path->quarters[event] - quarter) < CP_SAME_QUARTER
            ? likeness(path->events[own].struck, path->events[event].struck, twin.semitones)
            : 0;
    total += share - CP_ALIGN_TWIN_LIKENESS;
    debt = cp_max(debt + CP_ALIGN_TWIN_LIKENESS - share, 0);
  }
  return total > 0 && debt < CP_ALIGN_TWIN_DEBT;
}

void cp_twin_move(const CpPath* path, CpTwin twin) {
  const double shift = path->quarters[twin.event] - path->quarters[cp_twin_mark(twin, 0)->event];
  for (int n = 0, event = twin.event; n < twin.count; ++n) {
    CpMark* const mark = cp_twin_mark(twin, n);
    mark->event = event = seek(path, event, path->quarters[mark->event] + shift);
    mark->offset += (float)twin.semitones;
  }
}
