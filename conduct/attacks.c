#include "conduct/attacks.h"

#include <math.h>
#include <string.h>

// A smaller jump comes sooner, and is more often a swell or a consonant.
static const double JUMP_DB = 12;
// It must come this near the latest note's level, which a breath does not.
static const double NEAR_DB = 24;
// And end a gap no longer than a breath, since a longer one has coughs and page turns.
static const double BREATH_S = 1;
// And come when this share of the wait is over.
static const double DUE_SHARE = 0.75;
// The follower bears it out within this time.
static const double PROOF_S = 0.04;
// Each one that is borne out makes up this share of the missing credit. One that is not ends it.
static const double UPTAKE = 0.3;
static const double TRUSTED = 0.5;

static bool has_jumped(CpAttacks* self, double level_db) {
  double least_db = INFINITY;
  for (int i = 0; i < CP_ATTACK_HOPS; ++i) {
    least_db = fmin(least_db, self->levels_db[i]);
  }
  memmove(self->levels_db + 1, self->levels_db, (CP_ATTACK_HOPS - 1) * sizeof(double));
  self->levels_db[0] = level_db;
  return level_db > least_db + JUMP_DB;
}

void cp_attacks_hear(CpAttacks* attacks, const CpSoloist* player, double level_db, double note_db,
                     double seconds) {
  CpAttacks* const self = attacks;
  const bool is_borne_out = player->estimate.onset_quarter >= self->quarter;
  if (self->open_s > 0 && (is_borne_out || seconds > self->open_s + PROOF_S)) {
    self->credit = is_borne_out ? self->credit + UPTAKE * (1 - self->credit) : 0;
    self->open_s = 0;
  }
  const bool goes_on =
      level_db > note_db - NEAR_DB && (player->settling || seconds < self->loud_s + BREATH_S);
  const double wait_s = (player->next_written_s - player->note.written_s) * player->stretch;
  const bool is_due = !player->settling && seconds > player->note.real_s + DUE_SHARE * wait_s;
  if (has_jumped(self, level_db) && goes_on && is_due && self->open_s == 0) {
    self->open_s = seconds;
    self->quarter = player->estimate.next_quarter;
  }
  self->loud_s = goes_on ? seconds : self->loud_s;
}

double cp_attacks_next_s(const CpAttacks* attacks) {
  return attacks->open_s > 0 && attacks->credit > TRUSTED ? attacks->open_s : INFINITY;
}
