// The end of a hop: from the lattice's probabilities to the one place that is reported.
#ifndef COLLAPARTE_GPU_LATTICE_REPORT_H
#define COLLAPARTE_GPU_LATTICE_REPORT_H

#include "gpu/lattice/step.h"
#include "gpu/lattice/tuning.h"

enum {
  CP_CLOSE_HOPS = 30, ///< Confidence is the probability of being this close
};

/// The sum of the rows' masses, the heaviest row, and how many are alive.
typedef struct {
  float mass, best_mass;
  int best, n_alive;
} CpTally;

CP_FORMULA CpTally cp_tally_row(int index, float mass) {
  const CpTally tally = {mass, mass, index, mass > 0};
  return tally;
}

CP_FORMULA CpTally cp_tally_add(CpTally a, CpTally b) {
  const bool second = b.best_mass > a.best_mass || (b.best_mass == a.best_mass && b.best < a.best);
  const CpTally sum = {a.mass + b.mass, second ? b.best_mass : a.best_mass,
                       second ? b.best : a.best, a.n_alive + b.n_alive};
  return sum;
}

typedef struct {
  int first, last;
  float mass;
} CpPassage;

CP_FORMULA CpPassage cp_passage(const CpLattice* lattice, int centre, int reach) {
  const int first = centre - reach;
  const int last = centre + reach;
  CpPassage passage = {first > 0 ? first : 0,
                       last < lattice->n_events ? last : lattice->n_events - 1, 0};
  for (int i = passage.first; i <= passage.last; ++i) {
    passage.mass += lattice->row_masses[i];
  }
  return passage;
}

/// The last event that enough of a passage's mass has reached.
CP_FORMULA int cp_passage_place(const CpLattice* lattice, CpPassage passage) {
  int place = passage.last;
  float ahead = lattice->row_masses[place];
  while (place > passage.first && ahead < CP_AHEAD_SHARE * passage.mass) {
    ahead += lattice->row_masses[--place];
  }
  return place;
}

/// Moves to `place`, taking the mean age and stretch of its cells.
CP_FORMULA void cp_belief_move(CpBelief* belief, const CpLattice* lattice, int place) {
  const CpRow* const row = &lattice->rows[place];
  float mass = CP_NEGLIGIBLE;
  float age_hops = 0;
  float stretch = 0;
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    mass += row->mass[i];
    age_hops += row->mass[i] * row->age_hops[i];
    stretch += row->mass[i] * row->stretch_mean[i];
  }
  belief->settled_hops = cp_is_same_passage(place, belief->place) ? belief->settled_hops + 1 : 0;
  belief->home = belief->settled_hops > CP_SETTLED_HOPS ? place : belief->home;
  belief->started = true;
  belief->place = place;
  belief->expected = place + 1 < lattice->n_events ? place + 1 : 0;
  for (int i = place; i < place + CP_MAX_STEP && i < lattice->n_events; ++i) {
    if (lattice->events[i].shortcut_to) {
      const CpWayPast shortcut = {i, lattice->events[i].shortcut_to};
      belief->shortcut = shortcut;
      break;
    }
  }
  belief->age_hops = age_hops / mass;
  belief->stretch = stretch / mass;
  const float written_hops = lattice->events[place].written_hops;
  belief->due_hops = written_hops < CP_NEVER_HOPS ? written_hops * cp_exp(belief->stretch) : 0;
}

/// The mass of the place, and of the events in a passage that are close to it in time.
CP_FORMULA float cp_close_mass(const CpBelief* belief, const CpLattice* lattice,
                               CpPassage passage) {
  const float close_hops = CP_CLOSE_HOPS * cp_exp(-belief->stretch);
  float mass = lattice->row_masses[belief->place];
  float hops = 0;
  for (int i = belief->place - 1; i >= passage.first && hops < close_hops / 2; --i) {
    mass += lattice->row_masses[i];
    hops += lattice->events[i].written_hops;
  }
  hops = 0;
  for (int i = belief->place + 1; i <= passage.last && hops < close_hops / 2; ++i) {
    mass += lattice->row_masses[i];
    hops += lattice->events[i].written_hops;
  }
  return mass;
}

/// The passage that the player is in. Its mass is 0 if none is likely enough to report.
CP_FORMULA CpPassage cp_likeliest_passage(const CpBelief* belief, const CpLattice* lattice,
                                          const CpEvidence* evidence, CpTally tally) {
  // A start at an unexpected place or octave has to be more than a note or two that happen to fit.
  const bool is_free = belief->started || belief->doubt < 0;
  CpPassage passage = cp_passage(lattice, belief->place, is_free ? CP_PASSAGE_EVENTS : 1);
  if (is_free && !cp_is_same_passage(tally.best, belief->place)) {
    const CpPassage rival = cp_passage(lattice, tally.best, CP_PASSAGE_EVENTS);
    if (rival.mass > CP_LEAVE_ODDS * passage.mass && rival.mass > CP_FOUND_ODDS * belief->lost) {
      return rival;
    }
  }
  const float odds = belief->started ? CP_MOVE_ODDS : CP_START_ODDS;
  if (passage.mass <= cp_max(odds * belief->lost, CP_MOVE_SHARE * tally.mass) ||
      (!is_free &&
       cp_octave_lends_all(belief->tuning.octave, &lattice->events[belief->place], evidence))) {
    passage.mass = 0;
  }
  return passage;
}

/// The usual stretch is learnt fast at first, while its variance is still that of a guess.
CP_FORMULA void cp_learn_usual(CpStretch* usual, float stretch, float confidence) {
  const float rate = CP_USUAL_RATE * confidence;
  usual->mean += rate * usual->variance / CP_USUAL_VARIANCE * (stretch - usual->mean);
  usual->variance += rate * (CP_USUAL_VARIANCE - usual->variance);
}

CP_FORMULA float cp_narrow(float narrowing, int n_alive, int n_events) {
  const float crowding = (float)n_alive / cp_max(CP_ROOMY_ROWS, CP_ROOMY_SHARE * (float)n_events);
  return cp_max(narrowing * cp_clamp(crowding, CP_WIDENING, CP_NARROWING), 1);
}

CP_FORMULA void cp_hop_end(CpBelief* belief, const CpLattice* lattice, const CpLatticeHop* hop,
                           const CpEvidence* evidence, CpTally tally) {
  belief->lost = hop->lost;
  belief->scale = 1 / (tally.mass + hop->lost);
  belief->narrowing = cp_narrow(belief->narrowing, tally.n_alive, lattice->n_events);
  belief->quiet_hops = hop->quiet_hops;
  belief->halt_hops = hop->halt_hops;
  belief->ahead_hops = hop->ahead_hops;
  belief->is_planted = false;
  belief->age_hops += 1;
  const bool is_played = hop->quiet_hops < CP_FRESH_HOPS;
  if (is_played) {
    const float sounding =
        hop->sound_weight * cp_match_sound(&lattice->events[tally.best], evidence);
    const float earned = hop->lost_evidence - cp_log(belief->scale) +
                         (belief->started ? CP_DOUBT_SOUNDING_WEIGHT * sounding : 0);
    belief->doubt = cp_clamp(belief->doubt + hop->doubt_evidence - earned, -CP_DOUBT_LEAST,
                             belief->started ? CP_DOUBT_MOST : CP_WAITING_DOUBT);
  }

  const CpPassage passage = cp_likeliest_passage(belief, lattice, evidence, tally);
  float close = CP_NEGLIGIBLE;
  if (passage.mass > 0) {
    if (!belief->started) {
      belief->doubt = cp_min(belief->doubt, -CP_START_DOUBT);
      belief->settled_hops = CP_DOUBT_NEW_HOPS; // The expected passage is no news
    }
    cp_belief_move(belief, lattice, cp_passage_place(lattice, passage));
    close += cp_close_mass(belief, lattice, passage) * belief->scale * cp_sigmoid(-belief->doubt);
  }
  const float rate = close > belief->confidence ? CP_CONFIDENCE_RISE : CP_CONFIDENCE_FALL;
  belief->confidence += rate * (close - belief->confidence);

  if (belief->age_hops < belief->due_hops) {
    cp_learn_usual(&belief->usual, belief->stretch, belief->confidence);
  }
  if (is_played) {
    cp_octave_learn(&belief->tuning.octave, &lattice->events[tally.best], evidence,
                    tally.best_mass * belief->scale);
    cp_octave_doubt(&belief->tuning.octave, belief->confidence, belief->doubt > 0);
  }
  cp_tuning_hear(&belief->tuning, &lattice->events[belief->place], evidence, belief->confidence,
                 is_played && belief->doubt > 0);
}

#endif
