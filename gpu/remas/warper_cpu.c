#include "gpu/remas/warper_cpu.h"

#include "base/memory.h"
#include "gpu/remas/rough_bases.h"

#include <float.h>
#include <sys/param.h>

enum {
  RUN = 512, // Cells that are worked on together
  VECTOR = CP_CACHE_LINE / sizeof(float),
  // Unreached cells before a row's first. Most steps come from one cell back, so that is aligned.
  MARGIN = VECTOR + 1,
  MAX_EXACT_BASES = 2048, // More would not stay in the cache, and are compared roughly
  NEAR_FRAMES = 128,      // Of the best path's end. The bases here are always compared exactly
};

/// A part of a state that lies in one run, and that one vector covers: its basis times RUN, plus
/// its first cell in the run.
typedef uint32_t Span;

typedef struct {
  CpWarper base;
  CpWarperPlan plan;
  CpRemasAnalyser* analyser;
  CpRoughBases* rough; // NULL if the bases are few
  Span* spans;
  int* first_spans; // Of each run, and of one past the last
  float* costs;     // Of each basis
  float* cells;
  float* rows[CP_REMAS_STEP]; // Newest first
  float least[CP_REMAS_STEP]; // Their least totals
  int reach;
  int best_frame;
  bool goes_back; // Through the next row
  int n_ends;
  CpPathEnd ends[CP_WARPER_BATCH_HOPS];
  float window[CP_REMAS_WINDOW];
} CpuWarper;

static size_t cell_bytes(const CpWarperPlan* plan) {
  return (size_t)plan->row_cells * CP_REMAS_STEP * sizeof(float);
}

static void restart(CpWarper* warper, int frame, const float* window) {
  CpuWarper* const self = (CpuWarper*)warper;
  memset(self->cells, CP_REMAS_UNREACHED_BYTE, cell_bytes(&self->plan));
  for (int i = 0; i < CP_REMAS_STEP; ++i) {
    self->rows[i] = self->cells + i * self->plan.row_cells + MARGIN;
  }
  self->rows[0][frame] = 0;
  self->reach = frame + 1;
  self->best_frame = frame;
  memset(self->least, 0, sizeof self->least);
  memcpy(self->window, window, sizeof self->window);
}

static void find_divergences(const CpuWarper* self, const CpRemasSpectrum* spectrum) {
  const CpWarperPlan* const plan = &self->plan;
  if (!self->rough) {
    cp_remas_compare(spectrum, plan->weights, plan->n_bases, self->costs);
    return;
  }
  cp_rough_bases_compare(self->rough, spectrum, self->costs);
  const int first = MAX(self->best_frame - NEAR_FRAMES, 0);
  const int end = MIN(self->best_frame + NEAR_FRAMES, plan->n_frames);
  for (int run = first / RUN; run * RUN < end; ++run) {
    for (int i = self->first_spans[run]; i < self->first_spans[run + 1]; ++i) {
      const int frame = run * RUN + (int)(self->spans[i] % RUN);
      const size_t basis = self->spans[i] / RUN;
      if (frame >= first && frame < end) {
        cp_remas_compare(spectrum, plan->weights + basis * CP_REMAS_STRIDE, 1, self->costs + basis);
      }
    }
  }
}

CP_VECTORISED static void turn_into_costs(const CpWarperPlan* plan, float alpha,
                                          float* restrict divergences) {
  float squares = 0;
  for (int i = 0; i < plan->n_bases; ++i) {
    squares += plan->counts[i] * divergences[i] * divergences[i];
  }
  const float rate = cp_remas_cost_rate(alpha, squares);
  for (int i = 0; i < plan->n_bases; ++i) {
    divergences[i] = cp_remas_cost(divergences[i], rate);
  }
}

/// Gives each cell of a run its cost.
CP_VECTORISED static void spread_costs(const CpuWarper* self, int run, float* restrict costs) {
  const float* const basis_costs = self->costs;
  const Span* const end = self->spans + self->first_spans[run + 1];
  for (const Span* span = self->spans + self->first_spans[run]; span < end; ++span) {
    float* const cells = costs + *span % RUN;
    const float cost = basis_costs[*span / RUN];
    for (int i = 0; i < VECTOR; ++i) { // The next span overwrites what is too much
      cells[i] = cost;
    }
  }
  const int left = self->plan.n_frames - run * RUN;
  for (int i = 0; left < RUN && i < VECTOR; ++i) { // No path goes past the end
    costs[left + i] = 2 * CP_REMAS_UNREACHED;
  }
}

/// A vector of new totals. The next still needs the old cell before it, so each is stored late.
typedef struct {
  float totals[VECTOR];
  float* place;
} Pending;

/// Replaces a run of the oldest row, a whole vector at a time, and returns its least total.
CP_VECTORISED static float add_paths(const CpuWarper* self, int first, const float* costs,
                                     Pending* pending) {
  const float* const rows[] = {self->rows[0] + first, self->rows[1] + first, self->rows[2] + first,
                               self->rows[3] + first};
  float* const row = self->rows[CP_REMAS_STEP - 1] + first;
  const CpRemasOrigins bases = cp_remas_bases(self->least);
  const int count = roundup(MIN(RUN, self->reach - first), VECTOR);
  const ptrdiff_t step = self->goes_back ? -VECTOR : VECTOR;
  float* place = pending->place;
  float totals[VECTOR];
  float leasts[VECTOR];
  for (int i = 0; i < VECTOR; ++i) {
    totals[i] = pending->totals[i], leasts[i] = FLT_MAX;
  }
  for (ptrdiff_t left = count, cell = step < 0 ? count + step : 0; left > 0;
       left -= VECTOR, cell += step) {
    const float* const at[] = {rows[0] + cell, rows[1] + cell, rows[2] + cell, rows[3] + cell};
#pragma omp simd
    for (int i = 0; i < VECTOR; ++i) {
      const float total = cp_remas_total(cp_remas_origins(at, i, bases), costs[cell + i]);
      place[i] = totals[i];
      totals[i] = total, leasts[i] = cp_min(leasts[i], total);
    }
    place = row + cell;
  }
  float least = FLT_MAX;
  for (int i = 0; i < VECTOR; ++i) {
    pending->totals[i] = totals[i], least = cp_min(least, leasts[i]);
  }
  pending->place = place;
  return least;
}

// A long score's time goes on fetching rows. So they are walked there and back by turns, starting
// from the end that is still in the cache, and the new row replaces the oldest while that is there.
static CpPathEnd add_row(CpuWarper* self) {
  float* const row = self->rows[CP_REMAS_STEP - 1];
  self->reach = cp_remas_reach(self->reach, self->plan.n_frames);
  _Alignas(CP_CACHE_LINE) float costs[RUN + 2 * VECTOR] = {0};
  Pending pending = {.place = costs + RUN + VECTOR}; // Nothing, for nowhere
  const int n_runs = howmany(self->reach, RUN);
  CpPathEnd best = {0, FLT_MAX};
  for (int i = 0; i < n_runs; ++i) {
    const int run = self->goes_back ? n_runs - 1 - i : i;
    spread_costs(self, run, costs);
    const float least = add_paths(self, run * RUN, costs, &pending);
    if (least < best.rise || (least == best.rise && self->goes_back)) {
      best = (CpPathEnd){run * RUN, least};
    }
  }
  memcpy(pending.place, pending.totals, sizeof pending.totals);
  self->goes_back = !self->goes_back;
  while (best.frame < self->reach - 1 && row[best.frame] > best.rise) {
    ++best.frame;
  }
  memmove(&self->rows[1], self->rows, (CP_REMAS_STEP - 1) * sizeof *self->rows);
  memmove(&self->least[1], self->least, (CP_REMAS_STEP - 1) * sizeof *self->least);
  self->rows[0] = row;
  self->least[0] = best.rise;
  self->best_frame = best.frame;
  return best;
}

static void submit(CpWarper* warper, const float* samples) {
  CpuWarper* const self = (CpuWarper*)warper;
  const CpWarperPlan* const plan = &self->plan;
  float bands[CP_REMAS_BANDS];
  CpRemasSpectrum spectrum;
  cp_remas_slide(self->window, samples);
  cp_remas_analyse(self->analyser, self->window, bands);
  cp_remas_scale(bands, plan->beta, &spectrum);
  find_divergences(self, &spectrum);
  turn_into_costs(plan, samples ? plan->alpha : 0, self->costs);
  self->ends[self->n_ends++] = add_row(self);
}

static CpStatus collect(CpWarper* warper, const CpPathEnd** ends, CpError* error) {
  (void)error;
  CpuWarper* const self = (CpuWarper*)warper;
  self->n_ends = 0;
  *ends = self->ends;
  return CP_OK;
}

static void free_warper(CpWarper* warper) {
  CpuWarper* const self = (CpuWarper*)warper;
  cp_warper_plan_clear(&self->plan);
  cp_remas_analyser_free(self->analyser);
  free(self->rough);
  free(self->spans);
  free(self->first_spans);
  free(self->costs);
  free(self->cells);
  free(self);
}

static void cut_spans(const CpRemasModel* model, Span* spans, int* first_spans) {
  int count = 0;
  for (int i = 0; i < model->n_states; ++i) {
    const CpRemasState* const state = &model->states[i];
    for (int frame = state->first_frame; frame < state->end_frame;) {
      spans[count] = (Span)(state->basis * RUN + frame % RUN);
      first_spans[frame / RUN + 1] = ++count;
      frame += MIN(VECTOR, RUN - frame % RUN);
    }
  }
}

CpWarper* cp_cpu_warper_new(CpWarperPlan* plan) {
  const CpRemasModel* const model = plan->model;
  const size_t most_spans =
      (size_t)model->n_states + (size_t)(plan->n_frames / VECTOR + plan->n_frames / RUN) + 1;
  const bool is_rough = plan->n_bases > MAX_EXACT_BASES;
  CpuWarper* const self = malloc(sizeof *self);
  if (!self) {
    return NULL;
  }
  *self = (CpuWarper){
      .base = {restart, submit, collect, free_warper, {CP_DEVICE_CPU, 0}},
      .plan = *plan,
      .analyser = cp_remas_analyser_new(&model->analysis),
      .rough = is_rough ? cp_rough_bases_new(plan->weights, plan->n_bases, plan->beta) : NULL,
      .spans = calloc(most_spans, sizeof(Span)),
      .first_spans = calloc((size_t)howmany(plan->n_frames, RUN) + 1, sizeof(int)),
      .costs = cp_aligned_zeros((size_t)plan->n_bases * sizeof(float)),
      .cells = cp_aligned_zeros(cell_bytes(plan))};
  plan->weights = plan->counts = NULL;
  if (!self->analyser || (is_rough && !self->rough) || !self->spans || !self->first_spans ||
      !self->costs || !self->cells) {
    free_warper(&self->base);
    return NULL;
  }
  cut_spans(model, self->spans, self->first_spans);
  return &self->base;
}
