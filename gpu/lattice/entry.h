// What enters a row in a hop: from the rows before it, past a repeat, from a player who comes in
// where they are expected, or by a jump. Rows read only the last hop's sums, so they may go in any
// order.
#ifndef COLLAPARTE_GPU_LATTICE_ENTRY_H
#define COLLAPARTE_GPU_LATTICE_ENTRY_H

#include "gpu/lattice/hop.h"
#include "gpu/lattice/match.h"
#include "gpu/lattice/timing.h"

CP_FORMULA int cp_row_of(const CpLattice* lattice, int event, int key) {
  return event + key * lattice->key_stride;
}

CP_FORMULA int cp_event_of(const CpLattice* lattice, int row, int key) {
  return row - key * lattice->key_stride;
}

/// The key in which a row would hold an event, or -1.
CP_FORMULA int cp_key_of(const CpLattice* lattice, int row, int event) {
  const int distance = row - event;
  const bool fits = !(distance & (lattice->key_stride - 1)) && distance >= 0 &&
                    distance < CP_KEYS * lattice->key_stride;
  return fits ? distance / lattice->key_stride : -1;
}

/// The offset of a path that begins in a key.
CP_FORMULA float cp_key_offset(const CpPlayerModel* player, int key) {
  return player->offset + (float)(key - player->key);
}

/// The chance of a key and a part, against those that were found.
CP_FORMULA float cp_change_chance(const CpLatticeHop* hop, int key, int part) {
  const CpPlayerModel* const player = &hop->belief->player;
  const bool is_octave = (key - player->key) % CP_OCTAVE == 0;
  const float other_key = key == CP_WRITTEN_KEY ? 1
                          : is_octave           ? cp_fitted.other_key * cp_fitted.octave_factor
                                                : cp_fitted.other_key * player->other_keys;
  const float other_part = part == CP_ALL_PARTS ? 1 : cp_fitted.other_part;
  return (key == player->key ? 1 : hop->openness * other_key) *
         (part == player->part ? 1 : hop->openness * other_part);
}

/// Falls away from a chord over about `reach` chords. Its sum over one side is half of that.
CP_FORMULA float cp_nearness(int chord, int other, float reach) {
  const float nearness = reach / (reach + fabsf((float)(chord - other)));
  return nearness * nearness * nearness;
}

/// The chance that a jump lands on an event, whatever is heard.
CP_FORMULA float cp_landing_chance(const CpLatticeHop* hop, const CpLatticeEvent* event) {
  const CpBelief* const belief = hop->belief;
  // After a slip the player goes on. After a halt they go back, and of equal passages to the
  // latest.
  const bool is_behind = event->chord <= belief->home;
  const float slip = (1 - hop->halt) * cp_fitted.near_slip_share;
  const float halt = hop->halt;
  const float near = 2 / (cp_fitted.near_long_events + cp_fitted.near_short_events) *
                     ((is_behind ? halt : slip) *
                          cp_nearness(event->chord, belief->home, cp_fitted.near_long_events) +
                      (is_behind ? slip : halt) *
                          cp_nearness(event->chord, belief->home, cp_fitted.near_short_events));
  const bool has_nearer_twin =
      hop->halt > 0.5F && event->next_twin <= belief->home &&
      (float)(belief->home - event->next_twin) < 2 * cp_fitted.near_long_events;
  const float twin_share = has_nearer_twin ? CP_PRIOR_TWIN_FLOOR : event->twin_share;
  const float chance = near * event->jump_weight + hop->far_share * twin_share * event->jump_prior;
  if (hop->ahead_hops == 0) {
    return chance;
  }
  const float spread =
      cp_fitted.near_short_events + CP_GAP_SPREAD * fabsf((float)(belief->ahead - belief->home));
  return chance + event->jump_weight * cp_nearness(event->chord, belief->ahead, spread) / spread;
}

/// A lost player who has just come in at an event, as of the hop before.
typedef struct {
  float mass;
  float earned; ///< The evidence of the attack so far, which is in `mass`
  int key;
} CpJump;

/// The key of a hop's nth try: the player's own, and then the others, which take turns.
CP_FORMULA int cp_tried_key(const CpLatticeHop* hop, int n) {
  const unsigned turn = hop->belief->n_searches * (unsigned)hop->n_other_keys + (unsigned)n;
  return (hop->belief->player.key + (n ? 1 + (int)(turn % (CP_KEYS - 1)) : 0)) % CP_KEYS;
}

CP_FORMULA CpJump cp_jump(const CpLatticeHop* hop, const CpEvidence* evidence,
                          const CpLatticeEvent* event, int key) {
  const CpPlayerModel* const player = &hop->belief->player;
  CpJump jump = {0, 0, key};
  if (event->part != player->part && event->part != CP_ALL_PARTS && hop->n_other_keys == 0) {
    return jump;
  }
  const int shift = cp_grid_shift(cp_key_offset(player, key));
  jump.earned = cp_fitted.jump_match * event->struck_scale *
                cp_sum_evidence(evidence, event->struck, shift, CP_CLEAR_CLASS);
  if (jump.earned - hop->jump_cost > CP_JUMP_LEAST_EVIDENCE) {
    const float turns = key == player->key ? 1 : (CP_KEYS - 1) / (float)hop->n_other_keys;
    const float mass = hop->jump_mass * turns * cp_change_chance(hop, key, event->part) *
                       cp_landing_chance(hop, event) * cp_exp(jump.earned - hop->jump_cost);
    jump.mass = mass > 3 * hop->beam ? mass : 0;
  }
  return jump;
}

/// The likeliest jump into a row.
CP_FORMULA CpJump cp_row_jump(const CpLattice* lattice, const CpLatticeHop* hop,
                              const CpEvidence* evidence, int row) {
  CpJump best = {0, 0, 0};
  for (int n = 0; hop->jump_mass > 0 && n <= hop->n_other_keys; ++n) {
    const int key = cp_tried_key(hop, n);
    const int event = cp_event_of(lattice, row, key);
    if (event >= 0 && event < hop->n_jump_events) {
      const CpJump jump = cp_jump(hop, evidence, &lattice->events[event], key);
      best = jump.mass > best.mass ? jump : best;
    }
  }
  return best;
}

/// What enters a row on time, all in one key.
typedef struct {
  CpFlow flow;
  int key;
  int source; ///< The row that gives most, or CP_NO_ROW
  float most;
} CpInflow;

/// Flows in one key merge. Of two keys, the heavier stays.
CP_FORMULA void cp_inflow_add(CpInflow* inflow, CpFlow flow, float share, int key, int source) {
  const float mass = share * flow.mass;
  if (key != inflow->key && mass > inflow->flow.mass) {
    memset(inflow, 0, sizeof *inflow);
    inflow->key = key;
  }
  if (key == inflow->key) {
    inflow->flow = cp_flow_add(inflow->flow, flow, share);
    inflow->source = mass > inflow->most ? source : inflow->source;
    inflow->most = cp_max(inflow->most, mass);
  }
}

/// What a player who comes in at an event brings to its row in a key.
CP_FORMULA CpFlow cp_resumption(const CpLattice* lattice, const CpLatticeHop* hop, int event,
                                int key) {
  const CpPlayerModel* const player = &hop->belief->player;
  return cp_flow(hop->resume_mass * cp_change_chance(hop, key, lattice->events[event].part),
                 player->stretch, cp_key_offset(player, key));
}

CP_FORMULA CpInflow cp_row_inflow(const CpLattice* lattice, const CpLatticeHop* hop,
                                  const CpRowSum* before, int row) {
  const CpBelief* const belief = hop->belief;
  CpInflow inflow = {{0, 0, 0, 0}, before[row].key, CP_NO_ROW, 0};
  for (int step = 1; step <= CP_MAX_STEP && step <= row; ++step) {
    const CpRowSum* const from = &before[row - step];
    const int event = cp_event_of(lattice, row, from->key);
    if (from->mass > 0 && event < lattice->n_events) {
      cp_inflow_add(&inflow, from->outflow,
                    belief->scale * lattice->events[event].step_shares[step - 1], from->key,
                    row - step);
    }
  }
  for (int i = 0; i < belief->expected.count; ++i) {
    const int key = cp_key_of(lattice, row, belief->expected.events[i]);
    if (key >= 0) {
      cp_inflow_add(&inflow, cp_resumption(lattice, hop, belief->expected.events[i], key), 1, key,
                    CP_NO_ROW);
    }
  }
  if (belief->shortcut.to && row == cp_row_of(lattice, belief->shortcut.to, belief->key)) {
    const int from = cp_row_of(lattice, belief->shortcut.from, belief->key);
    const bool is_next = belief->place == belief->shortcut.from;
    cp_inflow_add(&inflow, cp_resumption(lattice, hop, belief->shortcut.to, belief->key),
                  is_next ? CP_SHORTCUT_CHANCE : 0, belief->key, CP_NO_ROW);
    cp_inflow_add(&inflow, before[from].outflow,
                  before[from].key == belief->key ? belief->scale * CP_SHORTCUT_CHANCE : 0,
                  belief->key, from);
  }
  return inflow;
}

/// The nth row that can be entered with no row alive just before it, for n up to
/// cp_entrance_count(); or CP_NO_ROW if too little would.
CP_FORMULA int cp_entrance_row(const CpLattice* lattice, const CpLatticeHop* hop, int n) {
  const CpBelief* const belief = hop->belief;
  if (n == belief->expected.count * CP_KEYS) {
    return belief->shortcut.to ? cp_row_of(lattice, belief->shortcut.to, belief->key) : CP_NO_ROW;
  }
  const int event = belief->expected.events[n / CP_KEYS];
  return cp_resumption(lattice, hop, event, n % CP_KEYS).mass > hop->beam
             ? cp_row_of(lattice, event, n % CP_KEYS)
             : CP_NO_ROW;
}

CP_FORMULA int cp_entrance_count(const CpLatticeHop* hop) {
  return hop->belief->expected.count * CP_KEYS + 1;
}

#endif
