#include "gpu/remas/warper_cpu.h"

#include "gpu/memory.h"
#include "gpu/remas/spectrum_cpu.h"

#include <float.h>
#include <limits.h>
#include <sys/param.h>

enum {
  RUN = 512, // Cells that are worked on together
  VECTOR = CP_CACHE_LINE / sizeof(float),
  MARGIN = VECTOR, // Unreached cells before a row's first
};

/// A part of a state that lies in one run, and that one vector covers.
typedef struct {
  int first_frame, basis;
} Span;

typedef struct {
  CpWarper base;
  CpWarperPlan plan;
  CpRemasAnalyser* analyser;
  Span* spans;
  float* costs; // Of each basis
  float* cells;
  float* rows[CP_REMAS_STEP]; // Newest first
  float least[CP_REMAS_STEP]; // Their least totals
  int reach;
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
  memset(self->least, 0, sizeof self->least);
  memcpy(self->window, window, sizeof self->window);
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

/// Gives each cell of a run its cost. `span` is the run's first; the next run's is returned.
CP_VECTORISED static const Span* spread_costs(const float* basis_costs, const Span* span, int first,
                                              int end, float* restrict costs) {
  for (; span->first_frame < end; ++span) {
    float* const cells = costs + (span->first_frame - first);
    const float cost = basis_costs[span->basis];
    for (int i = 0; i < VECTOR; ++i) { // The next span overwrites what is too much
      cells[i] = cost;
    }
  }
  return span;
}

/// Turns a run's costs into its totals, and returns the least.
CP_VECTORISED static float add_paths(const CpuWarper* self, int first, int count,
                                     float* restrict values) {
  const float* const rows[] = {self->rows[0] + first, self->rows[1] + first, self->rows[2] + first,
                               self->rows[3] + first};
  const CpRemasOrigins bases = cp_remas_bases(self->least);
  float least = FLT_MAX;
  for (int cell = 0; cell < count; ++cell) {
    values[cell] = cp_remas_total(cp_remas_origins(rows, cell, bases), values[cell]);
    least = cp_min(least, values[cell]);
  }
  return least;
}

// A long score's time goes on fetching rows, so the new one replaces the oldest while that is in
// the cache. A run still needs the old cell before it, so each is stored a run late.
static CpPathEnd add_row(CpuWarper* self) {
  float* const row = self->rows[CP_REMAS_STEP - 1];
  self->reach = cp_remas_reach(self->reach, self->plan.n_frames);
  _Alignas(CP_CACHE_LINE) float runs[2][RUN + VECTOR] = {{0}};
  const Span* span = self->spans;
  CpPathEnd best = {0, FLT_MAX};
  for (int first = 0, turn = 0; first < self->reach + RUN; first += RUN, turn = !turn) {
    const int count = MIN(RUN, self->reach - first);
    if (count > 0) {
      span = spread_costs(self->costs, span, first, first + count, runs[turn]);
      const float least = add_paths(self, first, count, runs[turn]);
      best = least < best.rise ? (CpPathEnd){first, least} : best;
    }
    if (first > 0) {
      memcpy(row + first - RUN, runs[!turn], (size_t)MIN(RUN, count + RUN) * sizeof(float));
    }
  }
  while (best.frame < self->reach - 1 && row[best.frame] > best.rise) {
    ++best.frame;
  }
  memmove(&self->rows[1], self->rows, (CP_REMAS_STEP - 1) * sizeof *self->rows);
  memmove(&self->least[1], self->least, (CP_REMAS_STEP - 1) * sizeof *self->least);
  self->rows[0] = row;
  self->least[0] = best.rise;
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
  cp_remas_compare(&spectrum, plan->weights, plan->n_bases, self->costs);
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
  free(self->spans);
  free(self->costs);
  free(self->cells);
  free(self);
}

static void cut_spans(const CpRemasModel* model, Span* spans) {
  for (int i = 0; i < model->n_states; ++i) {
    const CpRemasState* const state = &model->states[i];
    for (int frame = state->first_frame; frame < state->end_frame;) {
      *spans++ = (Span){frame, state->basis};
      frame += MIN(VECTOR, RUN - frame % RUN);
    }
  }
  spans->first_frame = INT_MAX;
}

CpWarper* cp_cpu_warper_new(CpWarperPlan* plan) {
  const CpRemasModel* const model = plan->model;
  const size_t most_spans =
      (size_t)model->n_states + (size_t)(plan->n_frames / VECTOR + plan->n_frames / RUN) + 1;
  CpuWarper* const self = malloc(sizeof *self);
  if (!self) {
    return NULL;
  }
  *self = (CpuWarper){.base = {restart, submit, collect, free_warper, {CP_DEVICE_CPU, 0}},
                      .plan = *plan,
                      .analyser = cp_remas_analyser_new(&model->analysis),
                      .spans = calloc(most_spans, sizeof(Span)),
                      .costs = cp_aligned_zeros((size_t)plan->n_bases * sizeof(float)),
                      .cells = cp_aligned_zeros(cell_bytes(plan))};
  plan->weights = plan->counts = NULL;
  if (!self->analyser || !self->spans || !self->costs || !self->cells) {
    free_warper(&self->base);
    return NULL;
  }
  cut_spans(model, self->spans);
  return &self->base;
}
