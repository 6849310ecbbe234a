// The start of a hop: what all rows share, worked out from the belief and the evidence.
#ifndef COLLAPARTE_GPU_LATTICE_HOP_H
#define COLLAPARTE_GPU_LATTICE_HOP_H

#include "gpu/lattice/evidence.h"

enum {
  CP_PROVING_NOTES = 3,     ///< After the first, that bear a start out
  CP_SEARCH_EVENTS = 32768, ///< That are tried in other keys in a hop, if one key has fewer
};

typedef struct {
  const CpBelief* belief; ///< After the last hop
  float sound_weight;     ///< On the match of what sounds
  float lost_evidence;    ///< Rows' evidence is relative to this
  float doubt_evidence;   ///< What other music would earn
  float away_evidence;    ///< For rows outside the reported passage
  float lost;             ///< After this hop
  float beam;
  float resume_mass;
  float entry_age_hops; ///< Of a cell that enters on time, as of the hop before
  float jump_mass;      ///< 0 if no jump is tried
  float jump_cost;      ///< What being lost earns from the attack that a jump enters on
  float far_share;      ///< What is left of the chance of a far jump, in a long run
  float openness;       ///< A factor on the chances of other keys and parts
  int n_other_keys;     ///< That jumps are tried to. Unless it is 0, other parts are tried too
  int n_jump_events;    ///< Those after these are not tried
  float quiet_hops, halt, ahead_hops;
} CpLatticeHop;

/// A player of whom nothing is known yet.
CP_FORMULA CpPlayerModel cp_new_player(CpStretch stretch, float other_keys) {
  CpPlayerModel player;
  memset(&player, 0, sizeof player);
  player.key = CP_WRITTEN_KEY;
  player.part = CP_ALL_PARTS;
  player.spread = cp_fitted.opening_spread;
  player.other_keys = other_keys;
  player.stretch = stretch;
  return player;
}

/// Makes a belief wait for the player at the first of the events that it expects.
CP_FORMULA void cp_belief_wait(CpBelief* belief, const CpLatticeEvent* events) {
  belief->started = belief->is_sure = false;
  belief->opening = belief->expected;
  belief->unproven_notes = CP_PROVING_NOTES;
  belief->place = belief->expected.events[0];
  belief->chord = belief->home = events[belief->place].chord;
  belief->key = belief->player.key;
  belief->part = belief->player.part;
  belief->offset = belief->player.offset;
  belief->stretch = belief->player.stretch.mean;
  belief->confidence = belief->halt = belief->settled_hops = 0;
  belief->doubt = cp_fitted.waiting_doubt;
}

/// What being lost, and what other music, would earn.
CP_FORMULA void cp_hop_weigh(CpLatticeHop* hop, const CpEvidence* evidence) {
  const CpBelief* const belief = hop->belief;
  float attack_energy = 0;
  for (int i = 0; i < CP_NET_HELD; ++i) {
    attack_energy = cp_max(attack_energy, evidence->energies[i]);
  }
  hop->sound_weight = 1 / (1 + hop->quiet_hops / cp_fitted.sounding_fade_hops);
  const float attack = sqrtf(attack_energy);
  const float sound = hop->sound_weight * sqrtf(evidence->energies[CP_SOUNDING]) /
                      (1 + cp_fitted.clutter_allowance * cp_clutter(&belief->player));
  // A steady sound, such as a hum or a tuning note, starts nothing.
  const bool is_drone = !belief->started && hop->quiet_hops > CP_FRESH_HOPS;
  const float noise = 1 - evidence->music;
  hop->lost_evidence = (cp_fitted.lost_attack_share + cp_fitted.lost_noise_share * noise) * attack +
                       (is_drone ? 1 : cp_fitted.lost_sounding_share) * sound;
  const float newness =
      belief->started ? cp_max(1 - belief->settled_hops / cp_fitted.doubt_new_hops, 0) : 0;
  hop->doubt_evidence =
      (cp_fitted.lost_attack_share + cp_fitted.doubt_new_attack_share * newness) * attack +
      (cp_fitted.doubt_sounding_share + cp_fitted.doubt_new_share * newness) * sound +
      cp_fitted.noise_doubt * noise;
  hop->away_evidence = belief->confidence > CP_CERTAIN
                           ? -cp_fitted.home_advantage * (1 - hop->far_share) * attack
                           : 0;
}

/// Where jumps are tried. `attack` is the most that an event could get for CP_CLEAR_CLASS.
CP_FORMULA void cp_hop_plan_jumps(CpLatticeHop* hop, const CpLattice* lattice, float attack) {
  const CpBelief* const belief = hop->belief;
  const float lost = belief->lost * belief->scale;
  const bool is_tried = attack > cp_fitted.least_attack && lost > CP_JUMP_LEAST_LOST;
  hop->jump_mass =
      (is_tried ? lost * cp_fitted.jump_chance * (1 + cp_fitted.halt_jump_factor * hop->halt) : 0) *
      (belief->unproven_notes > 0 ? cp_fitted.start_elsewhere : 1);
  hop->jump_cost = cp_fitted.jump_match * cp_fitted.lost_attack_share * attack;
  hop->openness = cp_exp(-belief->player.trust);
  const bool is_wide = is_tried && lost * hop->openness > CP_SEARCH_LEAST_LOST;
  const int room = CP_SEARCH_EVENTS / lattice->n_events + 1;
  hop->n_other_keys = !is_wide ? 0 : room < CP_KEYS ? room : CP_KEYS - 1;
  hop->n_jump_events =
      is_wide || belief->player.part != CP_ALL_PARTS ? lattice->n_events : lattice->n_chords;
}

CP_FORMULA CpLatticeHop cp_hop_begin(const CpBelief* belief, const CpLattice* lattice,
                                     const CpEvidence* evidence) {
  CpLatticeHop hop;
  hop.belief = belief;
  hop.beam = CP_BEAM * belief->narrowing;
  hop.ahead_hops = cp_max(belief->ahead_hops - 1, 0);
  const float attack = sqrtf(evidence->energies[CP_CLEAR_CLASS]);
  // A soft attack may only be clear once it is older.
  const bool is_struck =
      attack > cp_fitted.least_attack ||
      sqrtf(evidence->energies[CP_CLEAR_CLASS + 1]) > cp_fitted.least_soft_attack;
  hop.quiet_hops = is_struck ? 0 : belief->quiet_hops + 1;

  const float lost = belief->lost * belief->scale;
  const float overdue_hops = cp_min(hop.quiet_hops, belief->age_hops - belief->due_hops);
  const float haste = 1 + cp_max(1 - belief->sounding, 0);
  const float halt =
      belief->started ? cp_clamp(overdue_hops * haste / cp_fitted.stray_quiet_hops, 0, 1) : 0;
  const float stray =
      (belief->unproven_notes > 0 ? cp_fitted.false_start_chance : cp_fitted.stray_chance) +
      cp_fitted.stray_quiet_chance * halt * halt * halt +
      cp_fitted.stray_doubt_chance * cp_sigmoid(belief->doubt - cp_fitted.waiting_doubt);
  hop.lost = lost + (1 - lost) * stray;
  hop.halt = cp_max(halt, belief->halt - 1 / cp_fitted.pause_hops);
  hop.resume_mass = belief->is_planted ? 1 - lost : lost * cp_fitted.resume_chance;
  hop.entry_age_hops = belief->is_planted ? belief->age_hops : -1;
  const float run = cp_max(belief->settled_hops / cp_fitted.long_run_hops, 1);
  hop.far_share = cp_max(cp_max(1 / (run * run * run), cp_fitted.long_run_floor),
                         hop.halt * hop.halt * hop.halt);
  cp_hop_weigh(&hop, evidence);
  cp_hop_plan_jumps(&hop, lattice, attack);
  return hop;
}

#endif
