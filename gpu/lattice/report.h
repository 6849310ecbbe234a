// The end of a hop: from the lattice's probabilities to the one place that is reported.
#ifndef COLLAPARTE_GPU_LATTICE_REPORT_H
#define COLLAPARTE_GPU_LATTICE_REPORT_H

#include "gpu/lattice/step.h"

enum {
  CP_PASSAGE_EVENTS = 12, ///< On each side of a place, that count as the same passage
  CP_CLOSE_HOPS = 30,     ///< Confidence is the probability of being this close
};

/// The sum of the rows' masses, and the heaviest row.
typedef struct {
  float mass, best_mass;
  int best;
} CpTally;

CP_FORMULA CpTally cp_tally_add(CpTally a, CpTally b) {
  const bool second = b.best_mass > a.best_mass || (b.best_mass == a.best_mass && b.best < a.best);
  const CpTally sum = {a.mass + b.mass, second ? b.best_mass : a.best_mass,
                       second ? b.best : a.best};
  return sum;
}

typedef struct {
  int first, last;
  float mass;
} CpPassage;

CP_FORMULA CpPassage cp_passage(const CpLattice* lattice, int centre) {
  const int first = centre - CP_PASSAGE_EVENTS;
  const int last = centre + CP_PASSAGE_EVENTS;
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
  belief->started = true;
  belief->place = place;
  belief->expected = place + 1 < lattice->n_events ? place + 1 : 0;
  belief->age_hops = age_hops / mass;
  belief->stretch = stretch / mass;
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

/// Listens to the tuning of the notes that the score expects, which tells 50 cents flat from sharp.
CP_FORMULA void cp_belief_tune(CpBelief* belief, const CpEvent* event, const CpEvidence* evidence) {
  for (int i = 0; i < event->n_struck; ++i) {
    const float sounding = evidence->of[event->struck[i]][CP_SOUNDING] / CP_WEIGHT_SOUNDING;
    const float weight = belief->confidence * sounding * sounding;
    belief->detuning_weight += weight;
    belief->detuning_sum += weight * evidence->detuning[event->struck[i]];
  }
  if (++belief->block_hops == CP_BLOCK_HOPS) {
    const float weight = belief->tuning_weight + belief->detuning_weight;
    const float change = belief->detuning_sum / (weight + CP_TUNING_PRIOR_WEIGHT);
    belief->tuning = cp_clamp(belief->tuning + change, -CP_TUNING_LIMIT, CP_TUNING_LIMIT);
    // The ear understates large errors, so evidence that moved the tuning far is soon forgotten.
    belief->tuning_weight = cp_min(weight / (1 + 10 * fabsf(change)), CP_TUNING_MAX_WEIGHT);
    belief->detuning_sum = belief->detuning_weight = 0;
    belief->block_hops = 0;
  }
}

CP_FORMULA void cp_hop_end(CpBelief* belief, const CpLattice* lattice, const CpHop* hop,
                           const CpEvidence* evidence, CpTally tally) {
  belief->lost = hop->lost;
  belief->scale = 1 / (tally.mass + hop->lost);
  belief->quiet_hops = hop->quiet_hops;
  belief->age_hops += 1;

  CpPassage passage = cp_passage(lattice, belief->place);
  bool found = passage.mass > (belief->started ? CP_MOVE_ODDS : CP_START_ODDS) * hop->lost &&
               passage.mass > CP_MOVE_SHARE * tally.mass;
  if (tally.best < passage.first || tally.best > passage.last) {
    const CpPassage rival = cp_passage(lattice, tally.best);
    if (rival.mass > CP_LEAVE_ODDS * passage.mass && rival.mass > CP_FOUND_ODDS * hop->lost) {
      passage = rival;
      found = true;
    }
  }
  if (found) {
    cp_belief_move(belief, lattice, cp_passage_place(lattice, passage));
  }

  const float close = found ? cp_close_mass(belief, lattice, passage) * belief->scale : 0;
  const float rate = close > belief->confidence ? CP_CONFIDENCE_RISE : CP_CONFIDENCE_FALL;
  belief->confidence += rate * (close + CP_NEGLIGIBLE - belief->confidence);
  if (hop->quiet_hops < CP_STRAY_QUIET_HOPS) {
    // The usual stretch is learnt fast at first, while its variance is still that of a guess.
    const float surplus = belief->usual.variance / CP_USUAL_VARIANCE;
    const float learnt = cp_min(CP_USUAL_RATE * surplus, 1) * belief->confidence;
    belief->usual.mean += learnt * (belief->stretch - belief->usual.mean);
    belief->usual.variance +=
        CP_USUAL_RATE * belief->confidence * (CP_USUAL_VARIANCE - belief->usual.variance);
  }
  cp_belief_tune(belief, &lattice->events[belief->place], evidence);
}

#endif
