// From the back-pointers, which have gaps and detours wherever the player slipped, to whole
// passages.
#include "base/grow.h"
#include "gpu/align/constants.h"
#include "gpu/align/twins.h"
#include "gpu/formula.h"

#include <sys/param.h>

enum {
  TEMPO_MARKS = 16, // That give the tempo at the end of a run
  SLACK_HOPS = 30,
  NOTICE_HOPS = 20, // The follower's confidence lags by about this much
  MAX_DETOURS = 16,
  NEXT_EVENTS = 8,
  TWIN_MARKS = 4, // Fewer have twins everywhere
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

// Played over written time, at the end of a run.
static double pace_of(const CpPath* path, const CpMark* marks, Run run) {
  const CpMark* const last = &marks[run.end - 1];
  const CpMark* const earlier = &marks[MAX(run.first, run.end - TEMPO_MARKS)];
  return (last->hop - earlier->hop + SLACK_HOPS) /
         (written_hops(path, earlier->event, last->event) + SLACK_HOPS);
}

// The time from the end of a run to a mark, less that in which the player had halted: there had
// been no attack for twice as long as any of the next events takes. A piece's last may take any
// time. It counts only as far as matters.
static double played_hops(const CpPath* path, const CpMark* marks, Run run, CpMark next) {
  const CpMark last = marks[run.end - 1];
  double longest = 0;
  for (int i = 0; i < NEXT_EVENTS && longest < CP_NEVER_HOPS; ++i) {
    longest = MAX(longest, path->events[last.event + i].written_hops);
  }
  const double patience = 2 * longest * pace_of(path, marks, run);
  double played = 0;
  for (int hop = last.hop; hop < next.hop && played < CP_ALIGN_DETOUR_HOPS; ++hop) {
    played += path->stored->hops[hop].quiet_hops <= patience;
  }
  return played;
}

static bool is_in_time(double due_hops, double elapsed_hops) {
  return elapsed_hops < CP_ALIGN_DETOUR_HOPS && due_hops < CP_ALIGN_DETOUR_FIT * elapsed_hops &&
         elapsed_hops < CP_ALIGN_DETOUR_FIT * due_hops + CP_ALIGN_DETOUR_SLACK_HOPS;
}

// Whether a mark could be reached from a run by playing on. Giving up a detour that the follower
// believed takes more: the time must fit.
static bool continues(const CpPath* path, const CpMark* marks, Run run, CpMark next,
                      bool is_believed) {
  const CpMark last = marks[run.end - 1];
  const int ahead = next.event - last.event;
  if (ahead <= 0) {
    return !is_believed && (float)-ahead < CP_ALIGN_OVERLAP_EVENTS &&
           next.event > marks[run.first].event;
  }
  const double due = pace_of(path, marks, run) * written_hops(path, last.event, next.event);
  if (is_believed && !is_in_time(due, next.hop - last.hop + SLACK_HOPS)) {
    return false;
  }
  return ahead <= CP_MAX_STEP
             ? written_hops(path, last.event, next.event) < CP_NEVER_HOPS
             : due < CP_ALIGN_HASTE * (played_hops(path, marks, run, next) + SLACK_HOPS);
}

static Run join(CpMark* marks, Run earlier, Run run) {
  while (earlier.end > earlier.first && marks[earlier.end - 1].event >= marks[run.first].event) {
    --earlier.end;
  }
  memmove(marks + earlier.end, marks + run.first, (size_t)(run.end - run.first) * sizeof *marks);
  return (Run){earlier.first, earlier.end + run.end - run.first,
               cp_max(earlier.confidence, run.confidence), earlier.support + run.support};
}

// Puts a run on the stack, or appends it to the latest there that it continues.
static int stack_run(const CpPath* path, CpMark* marks, Run* stack, int height, Run run) {
  bool is_believed = false;
  for (int i = height - 1; i >= MAX(height - MAX_DETOURS, 0); --i) {
    if (continues(path, marks, stack[i], marks[run.first], is_believed)) {
      stack[i] = join(marks, stack[i], run);
      return i + 1;
    }
    is_believed |= is_real(path, stack[i]);
  }
  stack[height] = run;
  return height + 1;
}

// Seeks a twin that would lead on from a mark (if its `way` is 1) or up to it (-1). Of several, it
// takes the one whose time fits best.
static bool find_twin(const CpPath* path, CpMark fixed, double pace, CpTwin* twin) {
  const int way = twin->way;
  const double elapsed = way * (cp_twin_mark(*twin, 0)->hop - fixed.hop);
  double reach = CP_ALIGN_DETOUR_FIT * MIN(elapsed + SLACK_HOPS, CP_ALIGN_DETOUR_HOPS);
  int best = -1;
  twin->event = fixed.event;
  for (double due = 0; due < reach; twin->event += way) {
    if (is_in_time(due, elapsed + SLACK_HOPS) && cp_twin_fits(path, *twin)) {
      best = twin->event;
      reach = MIN(reach, 2 * elapsed - due);
    }
    const int crossed = twin->event - (way < 0);
    due += crossed < 0 ? CP_NEVER_HOPS : pace * path->events[crossed].written_hops;
  }
  twin->event = best;
  return best >= 0;
}

// Moves the later of two runs (if `way` is 1) or the earlier (-1) to a twin from which there is no
// jump between them, in its own key or the other's. Its marks beside the jump are often false, so a
// few may go. Returns whether it moved.
static bool move_to_twin(const CpPath* path, CpMark* marks, Run* earlier, Run* later, int way) {
  Run* const run = way > 0 ? later : earlier;
  const CpMark fixed = marks[way > 0 ? earlier->end - 1 : later->first];
  const double pace = pace_of(path, marks, *earlier);
  for (int cut = 0; cut <= CP_MAX_STEP && run->end - run->first - cut >= TWIN_MARKS; ++cut) {
    const int first = run->first + (way > 0 ? cut : 0);
    CpTwin twin = {marks + first, run->end - run->first - cut, .way = way};
    bool is_found = find_twin(path, fixed, pace, &twin);
    if (!is_found) {
      twin.semitones = (int)roundf(fixed.offset - cp_twin_mark(twin, 0)->offset);
      is_found = twin.semitones && find_twin(path, fixed, pace, &twin);
    }
    if (is_found) {
      cp_twin_move(path, twin);
      run->first = first;
      run->end = first + twin.count;
      return true;
    }
  }
  return false;
}

// A few mistakes can make a passage's twin fit better, but playing on is far likelier than a jump
// there, unless the player halted. So a run is joined to those on the stack wherever either has a
// twin that allows it. Only a take's start at the top of a piece stays, or a section that is played
// once would be taken for its repeat.
static int stack_twin(const CpPath* path, CpMark* marks, Run* stack, int height, Run run) {
  for (int i = height - 1; i >= MAX(height - MAX_DETOURS, 0); --i) {
    Run* const earlier = &stack[i];
    const int elapsed = marks[run.first].hop - marks[earlier->end - 1].hop;
    if (elapsed - played_hops(path, marks, *earlier, marks[run.first]) > CP_ALIGN_HALT_HOPS) {
      break;
    }
    const int first = marks[earlier->first].event;
    const bool stays = i == 0 && (first == 0 || cp_path_ends_chain(path, first - 1));
    if (move_to_twin(path, marks, earlier, &run, 1) ||
        (!stays && move_to_twin(path, marks, earlier, &run, -1))) {
      run = join(marks, *earlier, run);
      height = i;
    }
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
  int n_passages = 0;
  for (int i = 0; i < height; ++i) {
    if (is_real(path, stack[i]) || stack[i].end - stack[i].first >= TWIN_MARKS) {
      n_passages = stack_twin(path, marks, stack, n_passages, stack[i]);
    }
  }
  for (int i = 0; i < n_passages && has_memory; ++i) {
    has_memory = !is_real(path, stack[i]) || add_passage(path, marks, stack[i]);
  }
  free(stack);
  return has_memory;
}
