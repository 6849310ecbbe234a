// A forward and a backward pass over each passage, in a band of the lattice about the path. With
// the tempo known, a cell is just an event and the hop at which it begins, and none is pruned.
#include "gpu/align/constants.h"
#include "gpu/align/path.h"
#include "gpu/lattice/timing.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

static const float LEAST_CHANCE = 1e-7F; // Of a duration; below this, survivals differ by rounding

// Room for the widest band.
typedef struct {
  float *attack, *sound, *after, *survival;
  double *from, *to, *chances;
} Scratch;

// Sets the bands, and returns their total length. Passages keep out of each other's way.
static size_t lay_bands(CpPath* path, int* widest) {
  CpPathStep* const steps = path->steps;
  const int reach = (int)CP_ALIGN_BAND_EVENTS;
  size_t total = 0;
  for (int first = 0, end; first < path->count; first = end) {
    end = cp_path_passage_end(path, first);
    const double earliest = first ? (steps[first - 1].hop + steps[first].hop) / 2 : 0;
    const double latest =
        end < path->count ? (steps[end - 1].hop + steps[end].hop) / 2 : path->stored->count - 1;
    for (int i = first; i < end; ++i) {
      const double from = fmax(steps[MAX(i - reach, first)].hop - CP_ALIGN_BAND_HOPS,
                               steps[i].hop - CP_ALIGN_MAX_BAND_HOPS);
      const double to = fmin(steps[MIN(i + reach, end - 1)].hop + CP_ALIGN_BAND_HOPS,
                             steps[i].hop + CP_ALIGN_MAX_BAND_HOPS);
      steps[i].first_hop = (int)fmax(from, earliest);
      steps[i].n_hops = (int)fmin(to, latest) + 1 - steps[i].first_hop;
      steps[i].band = total;
      total += (size_t)steps[i].n_hops;
      *widest = MAX(*widest, steps[i].n_hops);
    }
  }
  return total;
}

// The share of an event's attack that the next one could also claim.
static float repeated_share(const CpLatticeEvent* event) {
  int count = 0;
  int repeated = 0;
  for (; count < CP_EVENT_NOTES && event->struck[count] != CP_NO_NOTE; ++count) {
    repeated += memchr(event[1].struck, event->struck[count], CP_EVENT_NOTES) != NULL;
  }
  return (float)repeated / (float)count;
}

// The chance of each of `count` durations, from `shortest` hops on. Negative ones have none.
CP_VECTORISED static void weigh_durations(const CpLatticeEvent* event, float stretch, int shortest,
                                          int count, const Scratch* scratch) {
  const CpStretch known = {stretch, CP_ALIGN_TEMPO_VARIANCE};
  const float written_hops = event->written_hops;
  const float repeat = CP_ALIGN_REPEAT * repeated_share(event);
  float* const survival = scratch->survival;
  for (int i = 0; i <= count; ++i) {
    const float age_hops = cp_max((float)(shortest + i) - 0.5F, -0.5F);
    survival[i] = cp_ending(written_hops, age_hops, known, stretch).survival;
  }
  for (int i = 0; i < count; ++i) {
    const float chance = cp_max(survival[i] - survival[i + 1], LEAST_CHANCE);
    const float too_soon = cp_max(CP_ALIGN_REPEAT_HOPS - (float)(shortest + i), 0);
    scratch->chances[i] = shortest + i < 0 ? 0 : chance * cp_exp(-repeat * too_soon);
  }
}

// Turns logs into numbers of at most 1. Doubles span the 700 or so by which a band's logs differ.
static void leave_logs(double* values, int count) {
  double most = -DBL_MAX;
  for (int i = 0; i < count; ++i) {
    most = MAX(most, values[i]);
  }
  for (int i = 0; i < count; ++i) {
    values[i] = exp(MAX(values[i] - most, -600));
  }
}

// Carries `from`, over a step's band, to `to`, over the next one's; or back, the other way.
CP_VECTORISED static void carry(const Scratch* scratch, int n_from, int n_to, bool is_forward) {
  double* const restrict to = scratch->to;
  for (int i = 0; i < n_from; ++i) {
    const double* const restrict chances = scratch->chances + n_from - 1 - i;
    const double mass = scratch->from[i];
    if (is_forward) {
      for (int j = 0; j < n_to; ++j) {
        to[j] += mass * chances[j];
      }
    } else {
      double sum = 0;
      for (int j = 0; j < n_to; ++j) {
        sum += to[j] * chances[j];
      }
      scratch->from[i] = sum;
    }
  }
}

// Readies the way from a step to the next. Returns the evidence that the first sounds until each
// hop of the second's band; scratch->sound holds it for the hops of its own.
static const float* prepare_link(const CpPath* path, const CpPathStep* step,
                                 const Scratch* scratch) {
  const CpPathStep* const next = step + 1;
  const CpLatticeEvent* const event = &step->played;
  const int gap = next->first_hop - step->first_hop;
  weigh_durations(&path->events[step->event], step->stretch, gap - (step->n_hops - 1),
                  step->n_hops + next->n_hops - 1, scratch);
  // What sounds between two bands that do not meet is the same for every way.
  if (gap > step->n_hops) {
    cp_stored_match_sound(path->stored, event, step->first_hop, step->n_hops, scratch->sound);
    cp_stored_match_sound(path->stored, event, next->first_hop, next->n_hops,
                          scratch->sound + step->n_hops);
    return scratch->sound + step->n_hops;
  }
  cp_stored_match_sound(path->stored, event, step->first_hop, gap + next->n_hops, scratch->sound);
  return scratch->sound + gap;
}

// Leaves in each band the log probability of all up to an onset there, its attack included.
static void go_forward(CpPath* path, int first, int end, const Scratch* scratch) {
  for (const CpPathStep* step = path->steps + first; step < path->steps + end; ++step) {
    float* const band = path->begun + step->band;
    cp_stored_match_attack(path->stored, &step->played, step->first_hop, step->n_hops, band);
    if (!step->is_first) {
      const CpPathStep* const before = step - 1;
      const float* const sounded = prepare_link(path, before, scratch);
      for (int i = 0; i < before->n_hops; ++i) {
        scratch->from[i] = path->begun[before->band + (size_t)i] - scratch->sound[i];
      }
      leave_logs(scratch->from, before->n_hops);
      memset(scratch->to, 0, (size_t)step->n_hops * sizeof(double));
      carry(scratch, before->n_hops, step->n_hops, true);
      for (int i = 0; i < step->n_hops; ++i) {
        band[i] += (float)log(scratch->to[i] + DBL_MIN) + sounded[i];
      }
    }
  }
}

// Turns a band of logs into the probability of having begun, and moves the step to its median.
static void conclude(CpPathStep* step, float* band, const Scratch* scratch) {
  double* const chances = scratch->from;
  double total = 0;
  for (int i = 0; i < step->n_hops; ++i) {
    chances[i] = band[i] + scratch->after[i];
  }
  leave_logs(chances, step->n_hops);
  for (int i = 0; i < step->n_hops; ++i) {
    total += chances[i];
  }
  double sum = 0;
  for (int i = 0; i < step->n_hops; ++i) {
    if (sum < total / 2) {
      step->hop = step->first_hop + i + fmin((total / 2 - sum) / chances[i], 0.999);
    }
    sum += chances[i];
    band[i] = (float)(sum / total);
  }
}

// scratch->after holds the log probability of all after an onset, for the step in hand.
static void go_back(CpPath* path, int first, int end, const Scratch* scratch) {
  for (int index = end - 1; index >= first; --index) {
    CpPathStep* const step = &path->steps[index];
    if (index == end - 1) {
      cp_stored_match_sound(path->stored, &step->played, step->first_hop, step->n_hops,
                            scratch->sound);
      memset(scratch->after, 0, (size_t)step->n_hops * sizeof(float));
    } else {
      const CpPathStep* const next = step + 1;
      const float* const sounded = prepare_link(path, step, scratch);
      cp_stored_match_attack(path->stored, &next->played, next->first_hop, next->n_hops,
                             scratch->attack);
      for (int i = 0; i < next->n_hops; ++i) {
        scratch->to[i] = scratch->after[i] + scratch->attack[i] + sounded[i];
      }
      leave_logs(scratch->to, next->n_hops);
      carry(scratch, step->n_hops, next->n_hops, false);
      for (int i = 0; i < step->n_hops; ++i) {
        scratch->after[i] = (float)log(scratch->from[i] + DBL_MIN);
      }
    }
    for (int i = 0; i < step->n_hops; ++i) {
      scratch->after[i] -= scratch->sound[i];
    }
    conclude(step, path->begun + step->band, scratch);
  }
}

bool cp_path_smooth(CpPath* path) {
  int widest = 1;
  const size_t total = lay_bands(path, &widest);
  const size_t room = 2 * (size_t)widest;
  float* const floats = calloc(4 * room, sizeof *floats);
  double* const doubles = calloc(3 * room, sizeof *doubles);
  free(path->begun);
  path->begun = calloc(total + 1, sizeof *path->begun);
  const bool has_memory = floats && doubles && path->begun;
  for (int first = 0, end; first < path->count && has_memory; first = end) {
    const Scratch scratch = {floats,  floats + room,  floats + 2 * room, floats + 3 * room,
                             doubles, doubles + room, doubles + 2 * room};
    end = cp_path_passage_end(path, first);
    go_forward(path, first, end, &scratch);
    go_back(path, first, end, &scratch);
  }
  free(floats);
  free(doubles);
  for (int i = 1; i < path->count; ++i) {
    path->steps[i].hop = fmax(path->steps[i].hop, path->steps[i - 1].hop);
  }
  return has_memory;
}
