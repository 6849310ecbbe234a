// Sums over the lattice's rows: the tally of them all, and passages.
#ifndef COLLAPARTE_GPU_LATTICE_PASSAGE_H
#define COLLAPARTE_GPU_LATTICE_PASSAGE_H

#include "gpu/lattice/step.h"

enum {
  CP_CLOSE_HOPS = 30, ///< Confidence is the probability of being this close
};

/// The sum of the rows' masses, the heaviest row, and how many are alive.
typedef struct {
  float mass, best_mass;
  float near_mass; ///< Of those in the reported passage, in any key or part
  int best, n_alive;
} CpTally;

CP_FORMULA CpTally cp_tally_row(const CpLattice* lattice, const CpBelief* belief, int row,
                                const CpRowSum* sum) {
  const int event = cp_event_of(lattice, row, sum->key);
  const bool is_near =
      sum->mass > 0 && cp_is_same_passage(lattice->events[event].chord, belief->chord);
  const CpTally tally = {sum->mass, sum->mass, is_near ? sum->mass : 0, row, sum->mass > 0};
  return tally;
}

CP_FORMULA CpTally cp_tally_add(CpTally a, CpTally b) {
  const bool second = b.best_mass > a.best_mass || (b.best_mass == a.best_mass && b.best < a.best);
  const CpTally sum = {a.mass + b.mass, second ? b.best_mass : a.best_mass,
                       a.near_mass + b.near_mass, second ? b.best : a.best, a.n_alive + b.n_alive};
  return sum;
}

/// Events of one part, in one key.
typedef struct {
  int first, last;
  int key, part;
  float mass;
} CpPassageMass;

CP_FORMULA bool cp_passage_has(CpPassageMass passage, int event, int key) {
  return key == passage.key && event >= passage.first && event <= passage.last;
}

CP_FORMULA float cp_event_mass(const CpLattice* lattice, CpPassageMass passage, int event) {
  const CpRowSum* const sum = &lattice->sums[cp_row_of(lattice, event, passage.key)];
  return sum->key == passage.key ? sum->mass : 0;
}

CP_FORMULA CpPassageMass cp_passage(const CpLattice* lattice, int centre, int key, int reach) {
  const CpLatticeEvent* const events = lattice->events;
  const int first = centre - reach;
  const int last = centre + reach;
  CpPassageMass passage = {first > 0 ? first : 0,
                           last < lattice->n_events ? last : lattice->n_events - 1, key,
                           events[centre].part, 0};
  while (events[passage.first].part != passage.part) {
    ++passage.first;
  }
  while (events[passage.last].part != passage.part) {
    --passage.last;
  }
  for (int i = passage.first; i <= passage.last; ++i) {
    passage.mass += cp_event_mass(lattice, passage, i);
  }
  return passage;
}

/// The last event that enough of a passage's mass has reached.
CP_FORMULA int cp_passage_place(const CpLattice* lattice, CpPassageMass passage) {
  int place = passage.last;
  float ahead = cp_event_mass(lattice, passage, place);
  while (place > passage.first && ahead < cp_fitted.ahead_share * passage.mass) {
    ahead += cp_event_mass(lattice, passage, --place);
  }
  return place;
}

/// The mass of a place, and of the events in its passage that are close to it in time.
CP_FORMULA float cp_close_mass(const CpLattice* lattice, CpPassageMass passage, int place,
                               float stretch) {
  const float close_hops = CP_CLOSE_HOPS * cp_exp(-stretch);
  float mass = cp_event_mass(lattice, passage, place);
  for (int way = -1; way <= 1; way += 2) {
    float hops = 0;
    for (int i = place + way; i >= passage.first && i <= passage.last && hops < close_hops / 2;
         i += way) {
      mass += cp_event_mass(lattice, passage, i);
      hops += lattice->events[i].written_hops;
    }
  }
  return mass;
}

#endif
