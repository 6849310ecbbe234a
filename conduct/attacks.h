// Jumps in the level. After a breath or a tongued note, one comes a hop or two before the follower
// can name the pitch. It stands for the next note only while such jumps have been borne out.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_ATTACKS_H
#define COLLAPARTE_CONDUCT_ATTACKS_H

#include "conduct/soloist.h"

enum {
  CP_ATTACK_HOPS = 3, ///< In which the level must rise
};

/// All zero is one that has heard nothing.
typedef struct {
  double levels_db[CP_ATTACK_HOPS]; ///< The latest first
  double loud_s;                    ///< When it was last near that of the soloist's note
  double open_s;  ///< When it jumped as for their next note, until that is judged; or 0
  double quarter; ///< That note
  double credit;  ///< From 0 to 1: how well such jumps were borne out
} CpAttacks;

/// Takes each estimate, after the player has. `note_db` is the peak of their latest note.
void cp_attacks_hear(CpAttacks* attacks, const CpSoloist* player, double level_db, double note_db,
                     double seconds);

/// When their next note seemed to begin, or INFINITY.
double cp_attacks_next_s(const CpAttacks* attacks);

#endif
