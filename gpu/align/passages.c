// From the back-pointers, which have gaps and detours wherever the player slipped, to whole
// passages.
#include "base/grow.h"
#include "gpu/align/constants.h"
#include "gpu/align/path.h"
#include "gpu/formula.h"

#include <sys/param.h>

enum {
  TEMPO_MARKS = 16, // That give the tempo at the end of a run
  SLACK_HOPS = 30,
  NOTICE_HOPS = 20, // The follower's confidence lags by about this much
  MAX_DETOURS = 16,
};

// Marks that move forward through one passage.
typedef struct {
  int first, end;
  float confidence; // The follower's highest. Once sure of a place, it is sure of the way there
  float support;    // The number of marks, each weighed by how sure it was
} Run;

// Infinite, or nearly, if a piece ends between them.
static double written_hops(const CpPath* path, int from, int to) {
  double hops = 0;
  for (int event = from; event < to && hops < CP_NEVER_HOPS; ++event) {
    hops += path->events[event].written_hops;
  }
  return hops;
}

// A few onsets may fit the score by chance.
static bool is_real(const CpPath* path, Run run) {
  return run.support > cp_min(CP_ALIGN_LEAST_SUPPORT, (float)path->n_chords / 4);
}

static bool is_next(const CpPath* path, CpMark before, CpMark mark) {
  return !mark.is_entry && mark.event - before.event <= CP_MAX_STEP &&
         written_hops(path, before.event, mark.event) < CP_NEVER_HOPS;
}

static Run next_run(const CpPath* path, const CpMark* marks, int first, int n_marks) {
  Run run = {.first = first, .end = first};
  do {
    const int hop = MIN(marks[run.end].hop + NOTICE_HOPS, path->stored->count - 1);
    const float confidence = (float)path->stored->hops[hop].confidence / UINT8_MAX;
    run.confidence = cp_max(run.confidence, confidence);
    run.support += confidence * confidence;
  } while (++run.end < n_marks && is_next(path, marks[run.end - 1], marks[run.end]));
  return run;
}

// How long the player would take from the end of a run to an event.
static double due_hops(const CpPath* path, const CpMark* marks, Run run, int event) {
  const CpMark* const last = &marks[run.end - 1];
  const CpMark* const earlier = &marks[MAX(run.first, run.end - TEMPO_MARKS)];
  const double ratio = (last->hop - earlier->hop + SLACK_HOPS) /
                       (written_hops(path, earlier->event, last->event) + SLACK_HOPS);
  return ratio * written_hops(path, last->event, event);
}

// Whether a mark could be reached from a run by playing on. Giving up a detour that the follower
// believed takes more: the time must fit.
static bool continues(const CpPath* path, const CpMark* marks, Run run, CpMark next,
                      bool is_believed) {
  const CpMark last = marks[run.end - 1];
  const double elapsed = next.hop - last.hop + SLACK_HOPS;
  const int ahead = next.event - last.event;
  if (ahead <= 0) {
    return !is_believed && (float)-ahead < CP_ALIGN_OVERLAP_EVENTS &&
           next.event > marks[run.first].event;
  }
  const double due = due_hops(path, marks, run, next.event);
  if (is_believed) {
    return elapsed < CP_ALIGN_DETOUR_HOPS && due < CP_ALIGN_DETOUR_FIT * elapsed &&
           elapsed < CP_ALIGN_DETOUR_FIT * due + CP_ALIGN_DETOUR_SLACK_HOPS;
  }
  return ahead <= CP_MAX_STEP ? written_hops(path, last.event, next.event) < CP_NEVER_HOPS
                              : due < CP_ALIGN_HASTE * MIN(elapsed, CP_ALIGN_DETOUR_HOPS);
}

// Puts a run on the stack, or appends it to the latest there that it continues.
static int stack_run(const CpPath* path, CpMark* marks, Run* stack, int height, Run run) {
  bool is_believed = false;
  for (int i = height - 1; i >= MAX(height - MAX_DETOURS, 0); --i) {
    Run* const earlier = &stack[i];
    if (continues(path, marks, *earlier, marks[run.first], is_believed)) {
      while (marks[earlier->end - 1].event >= marks[run.first].event) {
        --earlier->end;
      }
      memmove(marks + earlier->end, marks + run.first,
              (size_t)(run.end - run.first) * sizeof *marks);
      earlier->end += run.end - run.first;
      earlier->confidence = cp_max(earlier->confidence, run.confidence);
      earlier->support += run.support;
      return i + 1;
    }
    is_believed |= is_real(path, *earlier);
  }
  stack[height] = run;
  return height + 1;
}

static bool add_step(CpPath* path, CpPathStep step) {
  if (!CP_GROW(path->steps, path->room, (size_t)path->count + 1)) {
    return false;
  }
  step.hop = path->count ? MAX(step.hop, path->steps[path->count - 1].hop) : step.hop;
  path->steps[path->count++] = step;
  return true;
}

static CpLatticeEvent transposed(CpLatticeEvent event, float offset) {
  uint8_t* const lists[] = {event.struck, event.held};
  for (int list = 0; list < 2; ++list) {
    for (int i = 0; i < CP_EVENT_NOTES && lists[list][i] != CP_NO_NOTE; ++i) {
      lists[list][i] = (uint8_t)cp_clamp(roundf(lists[list][i] + offset), 0, CP_NET_PITCHES - 1);
    }
  }
  return event;
}

// Events that have no mark share the time between those that have.
static bool add_passage(CpPath* path, const CpMark* marks, Run run) {
  bool has_memory = true;
  for (int i = run.first; i < run.end && has_memory; ++i) {
    const CpMark mark = marks[i];
    const CpMark next =
        i + 1 < run.end ? marks[i + 1] : (CpMark){.event = mark.event + 1, .hop = mark.hop};
    const double pace = (next.hop - mark.hop) / (written_hops(path, mark.event, next.event) + 1e-3);
    // The next mark has heard this one's pitch.
    const float offset = marks[MIN(i + 1, run.end - 1)].offset;
    double hop = mark.hop + 0.5;
    for (int event = mark.event; event < next.event && has_memory; ++event) {
      has_memory = add_step(path, (CpPathStep){.event = event,
                                               .played = transposed(path->events[event], offset),
                                               .offset = offset,
                                               .is_first = event == marks[run.first].event,
                                               .hop = hop,
                                               .confidence = run.confidence});
      hop += pace * path->events[event].written_hops;
    }
  }
  return has_memory;
}

bool cp_path_from_marks(CpPath* path, CpMark* marks, int n_marks) {
  Run* const stack = calloc((size_t)n_marks + 1, sizeof *stack);
  bool has_memory = stack != NULL;
  int height = 0;
  for (Run run = {0}; run.end < n_marks && has_memory;) {
    run = next_run(path, marks, run.end, n_marks);
    height = stack_run(path, marks, stack, height, run);
  }
  for (int i = 0; i < height && has_memory; ++i) {
    has_memory = !is_real(path, stack[i]) || add_passage(path, marks, stack[i]);
  }
  free(stack);
  return has_memory;
}
