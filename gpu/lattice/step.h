// One hop of the lattice's forward pass. A back end calls cp_hop_begin(), then for every row:
// cp_row_entry(), and if the row is alive cp_cell_enter() on its weakest cell and cp_cell_step() on
// all of them. Rows read only the last hop's outflows, so they may go in any order.
#ifndef COLLAPARTE_GPU_LATTICE_STEP_H
#define COLLAPARTE_GPU_LATTICE_STEP_H

#include "gpu/lattice/match.h"
#include "gpu/lattice/timing.h"

enum {
  CP_JUMP_CLASS = 4
}; ///< A jump is tried once its attack is this old, and its pitches clear

/// What all rows share in a hop.
typedef struct {
  float scale;         ///< For the last hop's masses
  float lost_evidence; ///< Rows' evidence is relative to this
  float lost;          ///< After this hop
  float resume_mass;
  float jump_mass;     ///< 0 if no jump could reach the beam
  float jump_evidence; ///< The most that cp_match_attack() could give for CP_JUMP_CLASS
  float quiet_hops;
  int place, expected;
  CpStretch usual;
} CpHop;

/// `energies` holds each column's sum of cp_evidence_energy().
CP_FORMULA CpHop cp_hop_begin(const CpBelief* belief, const float energies[CP_EVIDENCE_COLUMNS]) {
  float attack = 0;
  for (int i = 0; i < CP_EAR_HELD; ++i) {
    attack = cp_max(attack, energies[i]);
  }
  const float lost = belief->lost * belief->scale;
  const float quiet = cp_min(belief->quiet_hops / CP_STRAY_QUIET_HOPS, 1);
  const float stray = CP_STRAY_CHANCE + CP_STRAY_QUIET_CHANCE * (quiet * quiet) * (quiet * quiet);

  CpHop hop;
  hop.scale = belief->scale;
  hop.lost_evidence =
      CP_LOST_ATTACK_SHARE * sqrtf(attack) + CP_LOST_SOUNDING_SHARE * sqrtf(energies[CP_SOUNDING]);
  hop.lost = lost + (1 - lost) * stray;
  hop.resume_mass = lost * CP_RESUME_CHANCE;
  hop.jump_evidence = sqrtf(energies[CP_JUMP_CLASS]);
  const bool struck = hop.jump_evidence > CP_JUMP_ATTACK;
  hop.jump_mass = struck && lost > CP_JUMP_LEAST_LOST ? lost * CP_JUMP_CHANCE : 0;
  hop.quiet_hops = struck ? 0 : belief->quiet_hops + 1;
  hop.place = belief->place;
  hop.expected = belief->expected;
  hop.usual = belief->usual;
  return hop;
}

/// The probability that a lost player has just come in at an event.
CP_FORMULA float cp_jump_mass(const CpLattice* lattice, const CpHop* hop,
                              const CpEvidence* evidence, int index) {
  const CpEvent* const event = &lattice->events[index];
  const float distance = CP_NEAR_EVENTS + fabsf((float)(index - hop->place));
  const float prior = CP_NEAR_SHARE * CP_NEAR_EVENTS / (2 * distance * distance) +
                      (1 - CP_NEAR_SHARE) / (float)lattice->n_events;
  const float match = cp_match_attack(event, evidence, CP_JUMP_CLASS);
  const float odds = cp_exp(CP_JUMP_MATCH * (match - CP_LOST_ATTACK_SHARE * hop->jump_evidence));
  return odds > CP_JUMP_LEAST_ODDS ? hop->jump_mass * prior * event->entry_weight * odds : 0;
}

/// What enters a row on time: from the rows before it, and from a player who comes back.
CP_FORMULA CpFlow cp_row_entry(const CpLattice* lattice, const CpHop* hop, const CpFlow* outflows,
                               int index) {
  CpFlow entry = cp_flow(index == hop->expected ? hop->resume_mass : 0, hop->usual);
  float share = hop->scale;
  for (int step = 1; step <= CP_MAX_STEP && step <= index; ++step) {
    entry = cp_flow_add(entry, outflows[index - step], share);
    share *= cp_skip_chance(&lattice->events[index - step]);
  }
  return entry;
}

/// A row is dropped, or never started, while neither its last mass nor what enters is in the beam.
CP_FORMULA bool cp_row_is_alive(const CpHop* hop, float mass, CpFlow entry, float jump_mass) {
  return mass * hop->scale + entry.mass > CP_BEAM || jump_mass > CP_JUMP_BEAM;
}

/// Orders a row's cells by mass, with no ties. The cell's index is the key modulo CP_ROW_CELLS.
CP_FORMULA int32_t cp_cell_key(float mass, int cell) {
  return (cp_bits(mass) & -CP_ROW_CELLS) | cell;
}

typedef struct {
  float mass, age_hops;
  CpStretch stretch;
  float survival;
} CpCell;

CP_FORMULA CpCell cp_cell_load(const CpRow* row, int i) {
  const CpCell cell = {row->mass[i],
                       row->age_hops[i],
                       {row->stretch_mean[i], row->stretch_variance[i]},
                       row->survival[i]};
  return cell;
}

CP_FORMULA void cp_cell_store(CpRow* row, int i, CpCell cell) {
  row->mass[i] = cell.mass;
  row->age_hops[i] = cell.age_hops;
  row->stretch_mean[i] = cell.stretch.mean;
  row->stretch_variance[i] = cell.stretch.variance;
  row->survival[i] = cell.survival;
}

/// The cell that a row gains in this hop: the entry on time or the jump, whichever is likelier.
/// Like the row's other cells, it is as of the hop before.
CP_FORMULA CpCell cp_cell_enter(const CpHop* hop, CpFlow entry, float jump_mass) {
  const bool on_time = entry.mass > jump_mass + CP_NEGLIGIBLE;
  const CpCell cell = {cp_max(entry.mass, jump_mass) / hop->scale,
                       on_time ? -1 : cp_ear_class_start(CP_JUMP_CLASS) - 1,
                       on_time ? cp_flow_stretch(entry) : hop->usual, 1};
  return cell;
}

/// The factor on the mass of a row's cells whose new age is in a class.
CP_FORMULA float cp_cell_gain(const CpHop* hop, float attack_match, float sound_match) {
  return hop->scale * cp_exp(attack_match + sound_match - hop->lost_evidence);
}

/// Ages a cell by a hop and takes out what will leave it in the next. `mass` gets its mass before
/// that.
CP_FORMULA CpFlow cp_cell_step(CpCell* cell, const CpHop* hop, float written_hops, float gain,
                               float* mass) {
  cell->age_hops = cp_min(cell->age_hops + 1, 1e6F);
  const CpEnding ending =
      cp_ending(written_hops, cell->age_hops + 1, cell->stretch, hop->usual.mean);
  const float stays = cp_min(ending.survival / cp_max(cell->survival, CP_NEGLIGIBLE), 1);
  *mass = cell->mass * gain > CP_NEGLIGIBLE ? cell->mass * gain : 0;
  cell->mass = *mass * stays;
  cell->survival = ending.survival;
  return cp_flow(*mass * (1 - stays), ending.stretch);
}

#endif
