// The end of a hop: from the lattice's probabilities to the one place that is reported.
#ifndef COLLAPARTE_GPU_LATTICE_REPORT_H
#define COLLAPARTE_GPU_LATTICE_REPORT_H

#include "gpu/lattice/passage.h"

#include <stdlib.h>

/// Sets where a player who is lost most likely comes back: at the next event, alone or with all.
CP_FORMULA void cp_belief_expect(CpBelief* belief, const CpLattice* lattice) {
  const bool is_last = lattice->events[belief->place].written_hops >= CP_NEVER_HOPS;
  const int chord = is_last && belief->chord + 1 < lattice->n_chords ? belief->chord + 1 : 0;
  const int next = is_last ? chord : belief->place + 1;
  belief->expected.events[0] = next;
  belief->expected.events[1] = lattice->events[next].chord;
  belief->expected.count = lattice->events[next].part == CP_ALL_PARTS ? 1 : 2;
}

/// Whether a move is one that the score leads to, or one just back from it. One that both leaves
/// notes out and cuts a long one short is not.
CP_FORMULA bool cp_is_step(const CpBelief* belief, const CpLattice* lattice, int place) {
  const int past = place - belief->shortcut.to;
  const int chords = lattice->events[place].chord - belief->chord;
  const bool is_hasty = place != belief->place + 1 && chords > 1 &&
                        belief->due_hops - belief->age_hops > cp_fitted.pause_hops;
  return (!is_hasty && (abs(place - belief->place) <= CP_MAX_STEP || abs(chords) <= CP_MAX_STEP)) ||
         (belief->shortcut.to && past >= 0 && past <= CP_MAX_STEP);
}

/// Whether a move is to another passage.
CP_FORMULA bool cp_is_leap(const CpBelief* belief, const CpLattice* lattice, int place) {
  return !cp_is_same_passage(place, belief->place) &&
         !cp_is_same_passage(lattice->events[place].chord, belief->chord);
}

CP_FORMULA bool cp_is_confident(const CpBelief* belief) {
  return belief->confidence > cp_fitted.sure_odds / (1 + cp_fitted.sure_odds);
}

CP_FORMULA bool cp_has_credit(const CpBelief* belief) {
  return belief->credit > -1;
}

/// Moves to a place, taking the mean age and stretch of its cells.
CP_FORMULA void cp_belief_move(CpBelief* belief, const CpLattice* lattice, int place, int key) {
  const CpLatticeEvent* const event = &lattice->events[place];
  const CpRow* const row = &lattice->rows[cp_row_of(lattice, place, key)];
  float mass = CP_NEGLIGIBLE;
  float age_hops = 0;
  float stretch = 0;
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    mass += row->mass[i];
    age_hops += row->mass[i] * row->age_hops[i];
    stretch += row->mass[i] * row->stretch_mean[i];
  }
  belief->settled_hops += 1;
  if (cp_is_leap(belief, lattice, place)) {
    belief->settled_hops = 0;
  }
  const bool is_proof = cp_is_confident(belief) && place == belief->place + 1;
  belief->credit += (float)is_proof;
  belief->unproven_notes -= is_proof && belief->unproven_notes > 0;
  belief->home = belief->is_sure && belief->settled_hops > cp_fitted.settled_hops ? event->chord
                                                                                  : belief->home;
  belief->started = true;
  belief->place = place;
  belief->key = key;
  belief->chord = event->chord;
  belief->part = event->part;
  belief->offset = lattice->sums[cp_row_of(lattice, place, key)].offset;
  for (int i = place; i < place + CP_MAX_STEP && i < lattice->n_events; ++i) {
    if (lattice->events[i].shortcut_to) {
      const CpWayPast shortcut = {i, lattice->events[i].shortcut_to};
      belief->shortcut = shortcut;
      break;
    }
  }
  belief->age_hops = age_hops / mass;
  belief->stretch = stretch / mass;
  const bool is_last = event->written_hops >= CP_NEVER_HOPS;
  belief->due_hops = is_last ? 0 : event->written_hops * cp_exp(belief->stretch);
  belief->unproven_notes = is_last && belief->is_sure ? 0 : belief->unproven_notes;
}

/// The passage that the player is in. Its mass is 0 if none is likely enough to report.
CP_FORMULA CpPassageMass cp_likeliest_passage(const CpBelief* belief, const CpLattice* lattice,
                                              CpTally tally) {
  // A start at an unexpected place or key has to be more than a note or two that happen to fit.
  const bool is_free = belief->started || belief->doubt < 0;
  CpPassageMass passage =
      cp_passage(lattice, belief->place, belief->key, is_free ? CP_PASSAGE_EVENTS : 1);
  const int key = lattice->sums[tally.best].key;
  const int best = cp_event_of(lattice, tally.best, key);
  if (is_free && tally.mass > 0 && !cp_passage_has(passage, best, key)) {
    const CpPassageMass rival = cp_passage(lattice, best, key, CP_PASSAGE_EVENTS);
    if (rival.mass > cp_max(passage.mass, belief->lost)) {
      return rival;
    }
  }
  const float least = belief->started
                          ? cp_max(cp_fitted.move_odds * belief->lost, CP_MOVE_SHARE * tally.mass)
                          : cp_fitted.start_odds * (belief->lost + tally.mass - passage.mass);
  passage.mass = passage.mass > least ? passage.mass : 0;
  return passage;
}

/// Weighs how well the likeliest row fits the notes against what other music would earn.
CP_FORMULA void cp_belief_doubt(CpBelief* belief, const CpLatticeHop* hop, float sound) {
  // Where attacks are soft, as a choir's are, it is what sounds that tells the music. So once it
  // has started, that counts twice. Before, it would make a tuning note a start.
  const float earned = hop->lost_evidence - cp_log(belief->scale) +
                       (belief->started ? hop->sound_weight * sound : 0);
  // What the discount lets through is no sign of other music, so it raises the doubt to even odds
  // at the most. Otherwise the first notes after an interlude would not be believed.
  const float most = !belief->started         ? cp_fitted.waiting_doubt
                     : belief->is_accompanied ? cp_max(belief->doubt, 0)
                                              : cp_fitted.doubt_most;
  belief->doubt =
      cp_clamp(belief->doubt + hop->doubt_evidence - earned, -cp_fitted.doubt_least, most);
}

/// Whether a chord is in the passage where the player was expected, or in the first of a piece.
CP_FORMULA bool cp_is_opening(const CpBelief* belief, const CpLattice* lattice, int chord) {
  bool is_opening = cp_is_same_passage(chord, lattice->events[belief->expected.events[0]].chord);
  for (int i = chord - 1; !is_opening && i >= chord - CP_PASSAGE_EVENTS; --i) {
    is_opening = i < 0 || lattice->events[i].written_hops >= CP_NEVER_HOPS;
  }
  return is_opening;
}

/// Moves to the likeliest passage, and returns the probability of being close to the player there.
CP_FORMULA float cp_belief_place(CpBelief* belief, const CpLattice* lattice, CpTally tally) {
  const CpPassageMass passage = cp_likeliest_passage(belief, lattice, tally);
  if (passage.mass == 0) {
    return 0;
  }
  const int place = cp_passage_place(lattice, passage);
  const bool is_near = !cp_is_leap(belief, lattice, place);
  const bool is_step = cp_is_step(belief, lattice, place);
  if (!belief->started && is_step && passage.key == belief->key &&
      passage.part == lattice->events[belief->place].part) {
    belief->is_sure = cp_has_credit(belief);
    belief->confidence = 2 * CP_UNSURE;
    belief->doubt = cp_min(belief->doubt, -cp_fitted.start_doubt);
    belief->settled_hops = cp_fitted.doubt_new_hops; // What was expected is no news
  } else if (!is_step && belief->unproven_notes > 0) {
    const bool is_restart = cp_is_opening(belief, lattice, lattice->events[place].chord);
    belief->doubt =
        cp_max(belief->doubt, is_restart ? cp_fitted.leap_doubt : cp_fitted.doubt_least);
    belief->unproven_notes = is_restart ? (int)CP_PROVING_NOTES : (int)CP_PASSAGE_EVENTS;
  } else if (!is_near && !is_step) {
    belief->doubt = cp_max(belief->doubt, cp_fitted.leap_doubt);
  }
  cp_belief_move(belief, lattice, place, passage.key);
  // Paths in other keys or parts that are at the same place agree with it.
  const float agreeing = is_near ? cp_max(tally.near_mass, passage.mass) : passage.mass;
  const float close = cp_close_mass(lattice, passage, place, belief->stretch) / passage.mass *
                      agreeing * belief->scale * cp_sigmoid(-belief->doubt);
  if (!is_step) {
    belief->is_sure = false;
    belief->confidence = is_near ? cp_min(belief->confidence, close) : 0;
  }
  return close;
}

/// The usual stretch is learnt fast at first, while its variance is still that of a guess.
CP_FORMULA void cp_learn_usual(CpStretch* usual, float stretch, float confidence) {
  const float rate = cp_fitted.usual_rate * confidence;
  usual->mean += rate * usual->variance / cp_fitted.usual_variance * (stretch - usual->mean);
  usual->variance += rate * (cp_fitted.usual_variance - usual->variance);
}

/// Learns about the player from the reported place, whose row is alive.
CP_FORMULA void cp_learn_player(CpBelief* belief, const CpLattice* lattice,
                                const CpEvidence* evidence) {
  CpPlayerModel* const player = &belief->player;
  const CpLatticeEvent* const event = &lattice->events[belief->place];
  const CpRowSum* const row = &lattice->sums[cp_row_of(lattice, belief->place, belief->key)];
  const CpMatch match = cp_match(event, evidence, row->offset);
  belief->sounding = match.sound * event->sound_scale / cp_fitted.weight_sounding;
  if (belief->age_hops < belief->due_hops) {
    cp_learn_usual(&player->stretch, belief->stretch, belief->confidence);
  }
  if (belief->age_hops < 2 * CP_FRESH_HOPS) {
    const float heard = sqrtf(cp_fitted.least_spread * cp_fitted.least_spread +
                              cp_fitted.spread_gain * match.sharpness * match.sharpness);
    player->spread += cp_fitted.spread_rate * belief->confidence * (heard - player->spread);
  }
  if (belief->is_sure && belief->unproven_notes == 0 && belief->doubt < 0 &&
      row->mass * belief->scale > 0.5F) {
    player->trust = belief->key == player->key && event->part == player->part ? player->trust : 0;
    player->key = belief->key;
    player->part = event->part;
    player->offset = row->offset;
  }
}

/// Learns how much of what is struck is in the score, given the likeliest row.
CP_FORMULA void cp_learn_clutter(CpPlayerModel* player, const CpLattice* lattice,
                                 const CpEvidence* evidence, int row) {
  const int event = cp_event_of(lattice, row, lattice->sums[row].key);
  const int shift = cp_grid_shift(lattice->sums[row].offset);
  float power = 0;
  for (int i = event - (event > 0); i <= event + 1 && i < lattice->n_events; ++i) {
    const uint8_t* const struck = lattice->events[i].struck;
    for (int note = 0; note < CP_EVENT_NOTES && struck[note] != CP_NO_NOTE; ++note) {
      const float chance = evidence->attacks[cp_grid_point(struck[note], shift)];
      power += chance * chance;
    }
  }
  power = cp_min(power, evidence->attack_power);
  player->explained += cp_fitted.usual_rate * (power - player->explained);
  player->unexplained +=
      cp_fitted.usual_rate * (evidence->attack_power - power - player->unexplained);
}

/// Other music fits the score for a few notes at a time. So being sure and then wrong, unless the
/// player halted, costs credit, and so does music that does not fit before a start is borne out.
/// A debt is at most that of one error. It is paid in notes, and forgiven once nobody plays.
CP_FORMULA void cp_belief_charge(CpBelief* belief, float music, bool was_wrong) {
  const bool is_foreign =
      belief->unproven_notes > 0 && belief->quiet_hops < CP_FRESH_HOPS && !belief->is_accompanied;
  const float misfit = cp_clamp(belief->doubt - cp_fitted.waiting_doubt + 1, 0, 1);
  const float cost = (is_foreign ? cp_fitted.misfit_cost * misfit * music * music : 0) +
                     (was_wrong ? cp_fitted.error_cost * (1 - belief->halt) : 0);
  belief->credit =
      cp_clamp(belief->credit - cost, -cp_fitted.error_cost * music, 2 * CP_PASSAGE_EVENTS);
}

/// A scale can bear a start out. So until a passage's worth of credit has been earned, an error
/// makes the start provisional again.
CP_FORMULA void cp_belief_reopen(CpBelief* belief, bool was_wrong) {
  belief->opening.count = belief->credit < CP_PASSAGE_EVENTS ? belief->opening.count : 0;
  if (was_wrong && belief->opening.count > 0 && belief->unproven_notes == 0) {
    belief->unproven_notes = CP_PROVING_NOTES;
    belief->expected = belief->opening;
  }
}

CP_FORMULA float cp_narrow(float narrowing, int n_alive, int n_events) {
  const float crowding = (float)n_alive / cp_max(CP_ROOMY_ROWS, CP_ROOMY_SHARE * (float)n_events);
  return cp_max(narrowing * cp_clamp(crowding, 0.95F, 2), 1);
}

CP_FORMULA void cp_hop_end(CpBelief* belief, const CpLattice* lattice, const CpLatticeHop* hop,
                           const CpEvidence* evidence, CpTally tally) {
  belief->lost = hop->lost;
  belief->scale = 1 / (tally.mass + hop->lost);
  belief->narrowing = cp_narrow(belief->narrowing, tally.n_alive, lattice->n_chords);
  belief->quiet_hops = hop->quiet_hops;
  belief->halt = hop->halt;
  belief->ahead_hops = hop->ahead_hops;
  belief->n_searches += hop->n_other_keys > 0;
  belief->is_planted = false;
  belief->age_hops += 1;
  belief->sounding = 0;
  if (hop->quiet_hops < CP_FRESH_HOPS) {
    const CpRowSum* const best = &lattice->sums[tally.best];
    const CpLatticeEvent* const event =
        &lattice->events[cp_event_of(lattice, tally.best, best->key)];
    cp_belief_doubt(belief, hop,
                    tally.mass > 0 ? cp_match(event, evidence, best->offset).sound : 0);
    const float fit = belief->doubt > 0        ? -evidence->music
                      : belief->unproven_notes ? 0
                                               : belief->confidence;
    belief->player.trust =
        cp_clamp(belief->player.trust + cp_fitted.trust_rate * fit, 0, cp_fitted.most_trust);
  }

  cp_learn_clutter(&belief->player, lattice, evidence, tally.best);

  const bool was_sure = belief->is_sure;
  const float close = cp_belief_place(belief, lattice, tally);
  const float rate =
      close > belief->confidence ? cp_fitted.confidence_rise : cp_fitted.confidence_fall;
  belief->confidence += rate * (close + CP_NEGLIGIBLE - belief->confidence);
  // Confidence also sinks in a silence, and takes some hops to return after it.
  const bool is_resting = belief->quiet_hops > CP_FRESH_HOPS && belief->doubt < 0;
  belief->is_sure = belief->is_sure
                        ? belief->confidence > CP_UNSURE || is_resting
                        : cp_is_confident(belief) && belief->unproven_notes <= CP_PROVING_NOTES &&
                              cp_has_credit(belief);
  const bool was_wrong = was_sure && !belief->is_sure;
  cp_belief_charge(belief, evidence->music, was_wrong);
  cp_belief_reopen(belief, was_wrong);
  if (close > 0) {
    cp_learn_player(belief, lattice, evidence);
  }
  if (belief->unproven_notes == 0 && belief->is_sure) {
    cp_belief_expect(belief, lattice);
  } else if (belief->unproven_notes > 0 && belief->started && !belief->is_sure &&
             belief->doubt >= cp_fitted.doubt_most) {
    cp_belief_wait(belief, lattice->events);
    belief->lost += tally.mass / CP_UNSURE;
    belief->scale = 1 / (tally.mass + belief->lost);
  }
}

#endif
