#include "gpu/lattice/lattice_cpu.h"

#include "base/memory.h"
#include "gpu/lattice/evidence_cpu.h"
#include "gpu/lattice/report.h"

static int word_count(const CpCpuLattice* lattice) {
  return (lattice->shared.n_rows + CP_WORD_BITS - 1) / CP_WORD_BITS;
}

CpCpuLattice* cp_cpu_lattice_new(const CpLattice* plan) {
  CpCpuLattice* const lattice = cp_aligned_zeros(sizeof *lattice);
  if (!lattice) {
    return NULL;
  }
  const size_t count = (size_t)plan->n_rows;
  lattice->shared = *plan;
  lattice->shared.rows = cp_aligned_zeros(count * sizeof(CpRow));
  lattice->shared.sums = cp_aligned_zeros(count * sizeof(CpRowSum));
  lattice->alive = cp_aligned_zeros(count * sizeof(int));
  lattice->jumps = cp_aligned_zeros(count * sizeof(CpJump));
  lattice->reached = cp_aligned_zeros((size_t)word_count(lattice) * sizeof(uint64_t));
  if (!lattice->shared.rows || !lattice->shared.sums || !lattice->alive || !lattice->jumps ||
      !lattice->reached) {
    cp_cpu_lattice_free(lattice);
    return NULL;
  }
  return lattice;
}

void cp_cpu_lattice_free(CpCpuLattice* lattice) {
  if (lattice) {
    free(lattice->shared.rows);
    free(lattice->shared.sums);
    free(lattice->alive);
    free(lattice->jumps);
    free(lattice->reached);
    free(lattice);
  }
}

void cp_cpu_lattice_clear(CpCpuLattice* lattice) {
  while (lattice->n_alive > 0) {
    lattice->shared.sums[lattice->alive[--lattice->n_alive]] = (CpRowSum){0};
  }
}

CP_FORMULA void admit(CpRow* row, CpCell newcomer) {
  int32_t weakest = INT32_MAX;
#pragma omp simd reduction(min : weakest)
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    const int32_t rank = cp_cell_rank(row->mass[i], i);
    weakest = rank < weakest ? rank : weakest;
  }
  if (newcomer.mass > row->mass[weakest % CP_ROW_CELLS]) {
    cp_cell_store(row, weakest % CP_ROW_CELLS, newcomer);
  }
}

CP_FORMULA CpRowSum step_cells(CpRow* restrict row, const CpRowStart* start,
                               const CpLatticeEvent* event, const CpLatticeHop* hop,
                               const CpEvidence* evidence) {
  const CpMatch match = cp_match(event, evidence, start->offset);
  const CpRowTerms terms = cp_row_terms(hop, event, &match);
  float total = 0;
  float offsets = 0;
  CpFlow leaving = {0};
#pragma GCC unroll 1
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    CpCell cell = cp_cell_load(row, i);
    float mass;
    leaving = cp_flow_add(leaving, cp_cell_step(&cell, hop, terms, &match, &mass), 1);
    total += mass;
    offsets += mass * cell.offset;
    cp_cell_store(row, i, cell);
  }
  return cp_row_sum(start, leaving, total, offsets);
}

CP_FORMULA CpRowSum step_row(CpCpuLattice* lattice, const CpLatticeHop* hop, int index) {
  const CpLattice* const shared = &lattice->shared;
  const CpRowStart start =
      cp_row_begin(hop, &shared->sums[index], cp_row_inflow(shared, hop, shared->sums, index),
                   lattice->jumps[index]);
  lattice->jumps[index] = (CpJump){0};
  if (!start.is_alive) {
    return (CpRowSum){0};
  }
  CpRow* const row = &shared->rows[index];
  if (start.is_new) {
    memset(row->mass, 0, sizeof row->mass);
  }
  admit(row, start.newcomer);
  return step_cells(row, &start, &shared->events[cp_event_of(shared, index, start.key)], hop,
                    &lattice->evidence);
}

CP_FORMULA void reach(CpCpuLattice* lattice, int row) {
  if (row >= 0 && row < lattice->shared.n_rows) {
    lattice->reached[row / CP_WORD_BITS] |= UINT64_C(1) << row % CP_WORD_BITS;
  }
}

// Gives each row what cp_row_jump() would, but goes through the events.
CP_FORMULA void try_jumps(CpCpuLattice* lattice, const CpLatticeHop* hop) {
  for (int n = 0; hop->jump_mass > 0 && n <= hop->n_other_keys; ++n) {
    const int key = cp_tried_key(hop, n);
    for (int event = 0; event < hop->n_jump_events; ++event) {
      const CpJump jump = cp_jump(hop, &lattice->evidence, &lattice->shared.events[event], key);
      const int row = cp_row_of(&lattice->shared, event, key);
      if (jump.mass > 0 && jump.mass > lattice->jumps[row].mass) {
        lattice->jumps[row] = jump;
        reach(lattice, row);
      }
    }
  }
}

// Goes from the last row to the first, so that each reads sums before they are replaced.
CP_VECTORISED static CpTally step_rows(CpCpuLattice* lattice, const CpLatticeHop* hop) {
  CpLattice* const shared = &lattice->shared;
  for (int i = 0; i < lattice->n_alive; ++i) {
    for (int step = 0; step <= CP_MAX_STEP; ++step) {
      reach(lattice, lattice->alive[i] + step);
    }
  }
  for (int n = 0; n < cp_entrance_count(hop); ++n) {
    reach(lattice, cp_entrance_row(shared, hop, n));
  }
  try_jumps(lattice, hop);
  CpTally tally = {0};
  for (int word = word_count(lattice) - 1; word >= 0; --word) {
    while (lattice->reached[word]) {
      const int bit = CP_WORD_BITS - 1 - __builtin_clzll(lattice->reached[word]);
      const int row = word * CP_WORD_BITS + bit;
      lattice->reached[word] ^= UINT64_C(1) << bit;
      const CpRowSum sum = step_row(lattice, hop, row);
      shared->sums[row] = sum;
      if (sum.mass > 0) {
        lattice->alive[tally.n_alive] = row;
        tally = cp_tally_add(tally, cp_tally_row(shared, hop->belief, row, &sum));
      }
    }
  }
  lattice->n_alive = tally.n_alive;
  return tally;
}

void cp_cpu_lattice_step(CpCpuLattice* lattice, const CpPitchEvidence* pitches, CpBelief* belief) {
  if (pitches) {
    cp_cpu_weigh_evidence(pitches, &belief->player, &lattice->evidence);
  } else {
    memset(&lattice->evidence, 0, sizeof lattice->evidence);
  }
  const CpLatticeHop hop = cp_hop_begin(belief, &lattice->shared, &lattice->evidence);
  cp_hop_end(belief, &lattice->shared, &hop, &lattice->evidence, step_rows(lattice, &hop));
}
