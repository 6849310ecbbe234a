#include "gpu/lattice/lattice_cpu.h"

#include "base/memory.h"
#include "gpu/lattice/report.h"

CpCpuLattice* cp_cpu_lattice_new(const CpLatticeEvent* events, int n_events) {
  CpCpuLattice* const lattice = cp_aligned_zeros(sizeof *lattice);
  if (!lattice) {
    return NULL;
  }
  const size_t count = (size_t)n_events;
  lattice->shared = (CpLattice){events, cp_aligned_zeros(count * sizeof(CpRow)),
                                cp_aligned_zeros(count * sizeof(float)), n_events};
  lattice->outflows = cp_aligned_zeros(count * sizeof(CpFlow));
  lattice->n_words = (n_events + CP_WORD_BITS - 1) / CP_WORD_BITS;
  lattice->alive = cp_aligned_zeros((size_t)lattice->n_words * sizeof(uint64_t));
  if (!lattice->shared.rows || !lattice->shared.row_masses || !lattice->outflows ||
      !lattice->alive) {
    cp_cpu_lattice_free(lattice);
    return NULL;
  }
  return lattice;
}

void cp_cpu_lattice_free(CpCpuLattice* lattice) {
  if (lattice) {
    free(lattice->shared.rows);
    free(lattice->shared.row_masses);
    free(lattice->outflows);
    free(lattice->alive);
    free(lattice);
  }
}

void cp_cpu_lattice_clear(CpCpuLattice* lattice) {
  const size_t count = (size_t)lattice->shared.n_events;
  memset(lattice->shared.row_masses, 0, count * sizeof(float));
  memset(lattice->outflows, 0, count * sizeof(CpFlow));
  memset(lattice->alive, 0, (size_t)lattice->n_words * sizeof(uint64_t));
}

CP_VECTORISED static void weigh_evidence(const CpPitchEvidence* pitches, const CpTuning* tuning,
                                         CpEvidence* restrict evidence, float* restrict energies) {
  float chances[CP_EVIDENCE_COLUMNS][CP_PADDED_PITCHES] = {0};
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    float own[CP_EVIDENCE_COLUMNS];
    cp_pitch_chances(pitches, pitch, own);
    CP_UNROLLED
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      chances[column][CP_PITCH_PAD + pitch] = own[column];
    }
    evidence->sounding[CP_PITCH_PAD + pitch] = own[CP_SOUNDING];
    evidence->detuning[CP_PITCH_PAD + pitch] = pitches->outputs[CP_NET_TUNING][pitch];
  }
  float columns[CP_EVIDENCE_COLUMNS][CP_NET_PITCHES];
  CP_UNROLLED
  for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
    float total = 0;
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      total += chances[column][CP_PITCH_PAD + pitch];
    }
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      const float chance = cp_tuning_lean(tuning, &chances[column][CP_PITCH_PAD + pitch]);
      columns[column][pitch] = cp_pitch_evidence(column, chance, total);
      energies[column] += cp_evidence_energy(columns[column][pitch]);
    }
  }
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      evidence->of[pitch][column] = columns[column][pitch];
    }
  }
}

CP_FORMULA void admit(CpRow* row, CpCell newcomer) {
  int32_t weakest = INT32_MAX;
#pragma omp simd reduction(min : weakest)
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    const int32_t key = cp_cell_key(row->mass[i], i);
    weakest = key < weakest ? key : weakest;
  }
  if (newcomer.mass > row->mass[weakest % CP_ROW_CELLS]) {
    cp_cell_store(row, weakest % CP_ROW_CELLS, newcomer);
  }
}

// Returns the row's mass.
CP_FORMULA float step_cells(CpRow* restrict row, const CpLatticeEvent* event,
                            const CpLatticeHop* hop, const CpEvidence* evidence, int index,
                            CpFlow* outflow) {
  const float common = cp_row_evidence(hop, event, evidence, index);
  float attacks[CP_NET_HELD + 1];
#pragma omp simd
  for (int i = 0; i <= CP_NET_HELD; ++i) {
    attacks[i] = cp_match_attack(event, evidence, i);
  }
  float total = 0;
  CpFlow leaving = {0};
#pragma GCC unroll 1
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    CpCell cell = cp_cell_load(row, i);
    float attack = attacks[0];
    CP_UNROLLED
    for (int j = 1; j <= CP_NET_HELD; ++j) {
      attack = cell.age_hops + 1 >= cp_net_class_start(j) ? attacks[j] : attack;
    }
    float mass;
    const CpFlow flow = cp_cell_step(&cell, hop, event->written_hops, attack, common, &mass);
    leaving = cp_flow_add(leaving, flow, 1);
    total += mass;
    cp_cell_store(row, i, cell);
  }
  *outflow = leaving;
  return total;
}

// Returns the row's mass, which is 0 if it is not alive.
CP_FORMULA float step_row(CpCpuLattice* lattice, const CpLatticeHop* hop, int index,
                          bool is_reached) {
  const CpLattice* const shared = &lattice->shared;
  const CpFlow none = {0};
  const CpFlow entry = is_reached ? cp_row_entry(shared, hop, lattice->outflows, index) : none;
  const CpJump jump = cp_jump(shared, hop, &lattice->evidence, index);
  const float before = shared->row_masses[index];
  if (!cp_row_is_alive(hop, before, entry, jump)) {
    lattice->outflows[index] = none;
    return shared->row_masses[index] = 0;
  }
  CpRow* const row = &shared->rows[index];
  if (before == 0) {
    memset(row->mass, 0, sizeof row->mass);
  }
  admit(row, cp_cell_enter(hop, entry, jump));
  return shared->row_masses[index] =
             step_cells(row, &shared->events[index], hop, &lattice->evidence, index,
                        &lattice->outflows[index]);
}

static uint64_t row_bit(int word, int index) {
  return (uint64_t)(index / CP_WORD_BITS == word) << index % CP_WORD_BITS;
}

// The rows of a word that are alive or have something flowing in.
static uint64_t reached_rows(const CpCpuLattice* lattice, const CpLatticeHop* hop, int word) {
  const uint64_t alive = lattice->alive[word];
  const uint64_t before = word ? lattice->alive[word - 1] : 0;
  uint64_t reached = alive;
  for (int step = 1; step <= CP_MAX_STEP; ++step) {
    reached |= alive << step | before >> (CP_WORD_BITS - step);
  }
  return reached | row_bit(word, hop->expected) | row_bit(word, hop->shortcut.to);
}

// Goes from the last row to the first, so that each reads outflows before they are replaced.
CP_VECTORISED static CpTally step_rows(CpCpuLattice* lattice, const CpLatticeHop* hop) {
  CpTally tally = {0};
  uint64_t exist = UINT64_MAX >> (lattice->n_words * CP_WORD_BITS - lattice->shared.n_events);
  for (int word = lattice->n_words - 1; word >= 0; --word, exist = UINT64_MAX) {
    const uint64_t reached = reached_rows(lattice, hop, word);
    uint64_t alive = 0;
    for (uint64_t left = hop->jump_mass > 0 ? exist : exist & reached; left;) {
      const int bit = CP_WORD_BITS - 1 - __builtin_clzll(left);
      const int index = word * CP_WORD_BITS + bit;
      const float mass = step_row(lattice, hop, index, reached >> bit & 1);
      if (mass > 0) {
        tally = cp_tally_add(tally, cp_tally_row(index, mass));
        alive |= UINT64_C(1) << bit;
      }
      left ^= UINT64_C(1) << bit;
    }
    lattice->alive[word] = alive;
  }
  return tally;
}

void cp_cpu_lattice_step(CpCpuLattice* lattice, const CpPitchEvidence* pitches, CpBelief* belief) {
  float energies[CP_EVIDENCE_COLUMNS] = {0};
  if (pitches) {
    weigh_evidence(pitches, &belief->tuning, &lattice->evidence, energies);
  } else {
    memset(&lattice->evidence, 0, sizeof lattice->evidence);
  }
  const CpLatticeHop hop = cp_hop_begin(belief, energies);
  cp_hop_end(belief, &lattice->shared, &hop, &lattice->evidence, step_rows(lattice, &hop));
}
