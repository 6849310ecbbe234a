// One hop of the lattice's forward pass. A back end calls cp_hop_begin(), then for every row:
// cp_row_entry(), and if the row is alive cp_cell_enter() on its weakest cell and cp_cell_step() on
// all of them. Rows read only the last hop's outflows, so they may go in any order.
#ifndef COLLAPARTE_GPU_LATTICE_STEP_H
#define COLLAPARTE_GPU_LATTICE_STEP_H

#include "gpu/lattice/match.h"
#include "gpu/lattice/timing.h"

enum {
  CP_JUMP_CLASS = 4, ///< A jump is tried once its attack is this old, and its pitches clear
};

/// What all rows share in a hop.
typedef struct {
  float scale;          ///< For the last hop's masses
  float sound_weight;   ///< On cp_match_sound()
  float lost_evidence;  ///< Rows' evidence is relative to this
  float doubt_evidence; ///< What other music would earn
  float away_evidence;  ///< For rows outside the reported passage
  float lost;           ///< After this hop
  float resume_mass;
  float entry_age_hops; ///< Of a cell that enters on time, as of the hop before
  float jump_mass;      ///< 0 if no jump is tried
  float jump_evidence;  ///< The most that cp_match_attack() could give for CP_JUMP_CLASS

  float narrowing; ///< As in CpBelief
  float far_share; ///< What is left of the chance of a far jump, in a long run
  float quiet_hops, halt_hops, ahead_hops;
  int place, expected, home, ahead;
  CpWayPast shortcut;
  CpStretch usual;
} CpLatticeHop;

/// The belief in a player who has not started, and is expected at an event.
CP_FORMULA CpBelief cp_belief_waiting(int event, CpStretch usual, CpTuning tuning) {
  CpBelief belief;
  memset(&belief, 0, sizeof belief);
  belief.lost = belief.scale = belief.narrowing = 1;
  belief.place = belief.expected = belief.home = event;
  belief.stretch = usual.mean;
  belief.usual = usual;
  belief.doubt = CP_WAITING_DOUBT;
  belief.tuning = tuning;
  return belief;
}

CP_FORMULA float cp_doubt_sounding_share(const CpBelief* belief) {
  const float newness = cp_max(1 - belief->settled_hops / CP_DOUBT_NEW_HOPS, 0);
  return belief->started ? CP_DOUBT_SOUNDING_SHARE + CP_DOUBT_NEW_SHARE * newness
                         : CP_DOUBT_WAITING_SHARE;
}

/// `energies` holds each column's sum of cp_evidence_energy().
CP_FORMULA CpLatticeHop cp_hop_begin(const CpBelief* belief,
                                     const float energies[CP_EVIDENCE_COLUMNS]) {
  CpLatticeHop hop;
  hop.scale = belief->scale;
  hop.narrowing = belief->narrowing;
  hop.place = belief->place;
  hop.expected = belief->is_planted ? belief->place : belief->expected;
  hop.home = belief->home;
  hop.ahead = belief->ahead;
  hop.ahead_hops = cp_max(belief->ahead_hops - 1, 0);
  hop.shortcut = belief->shortcut;
  hop.usual = belief->usual;
  hop.jump_evidence = sqrtf(energies[CP_JUMP_CLASS]);
  const bool is_struck = hop.jump_evidence > CP_LEAST_ATTACK;
  // A soft attack may only be clear once it is older.
  const bool was_struck = sqrtf(energies[CP_JUMP_CLASS + 1]) > CP_LEAST_SOFT_ATTACK;
  hop.quiet_hops = is_struck || was_struck ? 0 : belief->quiet_hops + 1;
  hop.sound_weight = CP_SOUNDING_FADE_HOPS / (CP_SOUNDING_FADE_HOPS + hop.quiet_hops);

  float attack_energy = 0;
  for (int i = 0; i < CP_NET_HELD; ++i) {
    attack_energy = cp_max(attack_energy, energies[i]);
  }
  const float attack = sqrtf(attack_energy);
  const float sound = hop.sound_weight * sqrtf(energies[CP_SOUNDING]);
  // A steady sound, such as a hum or a tuning note, starts nothing.
  const bool is_drone = !belief->started && hop.quiet_hops > CP_FRESH_HOPS;
  hop.lost_evidence =
      CP_LOST_ATTACK_SHARE * attack + (is_drone ? 1 : CP_LOST_SOUNDING_SHARE) * sound;
  hop.doubt_evidence = CP_DOUBT_ATTACK_SHARE * attack + cp_doubt_sounding_share(belief) * sound;
  hop.away_evidence = belief->confidence > CP_HOME_CONFIDENCE ? -CP_HOME_ADVANTAGE : 0;

  const float lost = belief->lost * belief->scale;
  const float overdue_hops = cp_min(hop.quiet_hops, belief->age_hops - belief->due_hops);
  const float halt = cp_clamp(overdue_hops / CP_STRAY_QUIET_HOPS, 0, 1);
  hop.lost = lost + (1 - lost) * (CP_STRAY_CHANCE + CP_STRAY_QUIET_CHANCE * halt * halt * halt);
  hop.halt_hops = belief->started && halt > 0.5F ? CP_HALT_HOPS : cp_max(belief->halt_hops - 1, 0);
  hop.resume_mass = belief->is_planted ? 1 - lost : lost * CP_RESUME_CHANCE;
  hop.entry_age_hops = belief->is_planted ? belief->age_hops : -1;
  hop.jump_mass = is_struck && lost > CP_JUMP_LEAST_LOST ? lost * CP_JUMP_CHANCE : 0;
  const float run = cp_max(belief->settled_hops / CP_LONG_RUN_HOPS, 1);
  hop.far_share = hop.halt_hops > 0 ? 1 : cp_max(1 / (run * run * run), CP_LONG_RUN_FLOOR);
  return hop;
}

CP_FORMULA bool cp_is_same_passage(int event, int other) {
  return event - other <= CP_PASSAGE_EVENTS && other - event <= CP_PASSAGE_EVENTS;
}

/// Falls away from an event over about `reach` events. Its sum over one side is half of that.
CP_FORMULA float cp_nearness(int event, int other, float reach) {
  const float nearness = reach / (reach + fabsf((float)(event - other)));
  return nearness * nearness * nearness;
}

/// The chance that a jump lands on an event, whatever is heard.
CP_FORMULA float cp_landing_chance(const CpLatticeHop* hop, const CpLatticeEvent* event,
                                   int index) {
  const bool halted = hop->halt_hops > 0;
  const float reach = halted == (index < hop->home) ? CP_NEAR_LONG_EVENTS : CP_NEAR_SHORT_EVENTS;
  const float near =
      2 * cp_nearness(index, hop->home, reach) / (CP_NEAR_LONG_EVENTS + CP_NEAR_SHORT_EVENTS);
  const float share = halted ? CP_NEAR_HALT_SHARE : CP_NEAR_SLIP_SHARE;
  const float chance =
      share * near * event->jump_weight + (1 - share) * hop->far_share * event->jump_prior;
  if (hop->ahead_hops == 0) {
    return chance;
  }
  const float spread =
      CP_NEAR_SHORT_EVENTS + CP_GAP_SPREAD * fabsf((float)(hop->ahead - hop->home));
  return chance + CP_GAP_AHEAD_SHARE * cp_nearness(index, hop->ahead, spread) / spread;
}

/// A lost player who has just come in at an event, as of the hop before.
typedef struct {
  float mass;
  float earned; ///< The evidence of the attack so far, which is in `mass`
} CpJump;

CP_FORMULA CpJump cp_jump(const CpLattice* lattice, const CpLatticeHop* hop,
                          const CpEvidence* evidence, int index) {
  CpJump jump = {0, 0};
  if (hop->jump_mass == 0) {
    return jump;
  }
  const CpLatticeEvent* const event = &lattice->events[index];
  jump.earned = CP_JUMP_MATCH * cp_match_attack(event, evidence, CP_JUMP_CLASS);
  const float evidence_for =
      jump.earned - CP_JUMP_MATCH * CP_LOST_ATTACK_SHARE * hop->jump_evidence;
  if (evidence_for > CP_JUMP_LEAST_EVIDENCE) {
    jump.mass = hop->jump_mass * cp_landing_chance(hop, event, index) * cp_exp(evidence_for);
  }
  return jump;
}

/// What enters a row on time: from the rows before it, past a repeat, and from a player who comes
/// back.
CP_FORMULA CpFlow cp_row_entry(const CpLattice* lattice, const CpLatticeHop* hop,
                               const CpFlow* outflows, int index) {
  CpFlow entry = cp_flow(index == hop->expected ? hop->resume_mass : 0, hop->usual);
  float share = hop->scale;
  for (int step = 1; step <= CP_MAX_STEP && step <= index; ++step) {
    entry = cp_flow_add(entry, outflows[index - step], share);
    share *= cp_skip_chance(&lattice->events[index - step]);
  }
  if (index == hop->shortcut.to && index > 0) {
    const float resumed = hop->expected == hop->shortcut.from + 1 ? hop->resume_mass : 0;
    entry = cp_flow_add(entry, cp_flow(resumed, hop->usual), CP_SHORTCUT_CHANCE);
    entry = cp_flow_add(entry, outflows[hop->shortcut.from], hop->scale * CP_SHORTCUT_CHANCE);
  }
  return entry;
}

/// A row is dropped, or never started, while neither its last mass nor what enters is in the beam.
CP_FORMULA bool cp_row_is_alive(const CpLatticeHop* hop, float mass, CpFlow entry, CpJump jump) {
  return mass * hop->scale + entry.mass > CP_BEAM * hop->narrowing ||
         jump.mass > CP_JUMP_BEAM * hop->narrowing;
}

/// Orders a row's cells by mass, with no ties. The cell's index is the key modulo CP_ROW_CELLS.
CP_FORMULA int32_t cp_cell_key(float mass, int cell) {
  return (cp_bits(mass) & -CP_ROW_CELLS) | cell;
}

typedef struct {
  float mass, age_hops;
  CpStretch stretch;
  float survival, earned;
} CpCell;

CP_FORMULA CpCell cp_cell_load(const CpRow* row, int i) {
  const CpCell cell = {row->mass[i],
                       row->age_hops[i],
                       {row->stretch_mean[i], row->stretch_variance[i]},
                       row->survival[i],
                       row->earned[i]};
  return cell;
}

CP_FORMULA void cp_cell_store(CpRow* row, int i, CpCell cell) {
  row->mass[i] = cell.mass;
  row->age_hops[i] = cell.age_hops;
  row->stretch_mean[i] = cell.stretch.mean;
  row->stretch_variance[i] = cell.stretch.variance;
  row->earned[i] = cell.earned;
  row->survival[i] = cell.survival;
}

/// The cell that a row gains in this hop: the entry on time or the jump, whichever is likelier.
/// Like the row's other cells, it is as of the hop before.
CP_FORMULA CpCell cp_cell_enter(const CpLatticeHop* hop, CpFlow entry, CpJump jump) {
  const bool on_time = entry.mass > jump.mass + CP_NEGLIGIBLE;
  const float survival = hop->entry_age_hops < 0 ? 1 : 0; // Or an old cell would leave at once
  const CpCell cell = {cp_max(entry.mass, jump.mass) / hop->scale,
                       on_time ? hop->entry_age_hops : cp_net_class_start(CP_JUMP_CLASS) - 1,
                       on_time ? cp_flow_stretch(entry) : hop->usual, survival,
                       on_time ? 0 : jump.earned};
  return cell;
}

/// The evidence that is the same for all of a row's cells.
CP_FORMULA float cp_row_evidence(const CpLatticeHop* hop, const CpLatticeEvent* event,
                                 const CpEvidence* evidence, int index) {
  return hop->sound_weight * cp_match_sound(event, evidence) + cp_match_figure(event, evidence) -
         hop->lost_evidence + (cp_is_same_passage(index, hop->place) ? 0 : hop->away_evidence);
}

/// Ages a cell by a hop, weighs it, and takes out what will leave it in the next. `attack` is the
/// match for its new age. `mass` gets its mass before anything leaves.
CP_FORMULA CpFlow cp_cell_step(CpCell* cell, const CpLatticeHop* hop, float written_hops,
                               float attack, float row_evidence, float* mass) {
  cell->age_hops = cp_min(cell->age_hops + 1, 1e6F);
  // The pitch network remembers, so what it says of a young attack partly replaces what it said
  // before.
  const bool is_young = cell->age_hops <= cp_net_class_start(CP_JUMP_CLASS + 1);
  const float news = attack - (is_young ? CP_EVIDENCE_DECAY * cell->earned : 0);
  const float gain = hop->scale * cp_exp(news + row_evidence);
  cell->earned += news;

  const CpEnding ending =
      cp_ending(written_hops, cell->age_hops + 1, cell->stretch, hop->usual.mean);
  const float stays = cp_min(ending.survival / cp_max(cell->survival, CP_NEGLIGIBLE), 1);
  *mass = cell->mass * gain > CP_NEGLIGIBLE ? cell->mass * gain : 0;
  cell->mass = *mass * stays;
  cell->survival = ending.survival;
  return cp_flow(*mass * (1 - stays), ending.stretch);
}

#endif
