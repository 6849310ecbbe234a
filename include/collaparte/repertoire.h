// A repertoire: the scores that a player may play, and which of their parts are the player's.
#ifndef COLLAPARTE_REPERTOIRE_H
#define COLLAPARTE_REPERTOIRE_H

#include "collaparte/rehearsals.h"

CP_BEGIN_DECLS

/// Its arrays are indexed by an estimate's `piece`. The first three fields are the caller's.
typedef struct {
  const CpScore** scores;
  char** names; ///< Printable and all different; may be NULL
  size_t count;

  // NULL until cp_repertoire_follow() sets them, which means that the player has every part.
  const CpScore** solos;     ///< The player's parts alone
  bool** followed;           ///< For each part, whether it is the player's
  const CpScore** originals; ///< The caller's score, where a copy stands in for it; otherwise NULL

  /// The caller's, and of the player's parts. It may be NULL, and so may any piece's.
  CpRehearsals** rehearsals;
} CpRepertoire;

/// Gives the player the parts of these names or numbers, and leaves the rest to the accompanist.
/// A name may be that of a staff, as in cp_score_find_staff(): `scores` then holds a copy, in which
/// the staff is a part of its own, for as long as it is followed.
/// Each piece must have one of the names. Call cp_repertoire_unfollow() afterwards, even if it
/// fails.
CP_API CpStatus cp_repertoire_follow(CpRepertoire* repertoire, const char* const* parts,
                                     size_t n_parts, CpError* error);

/// Gives the player every part again, and frees what cp_repertoire_follow() made.
CP_API void cp_repertoire_unfollow(CpRepertoire* repertoire);

/// What the player plays of each piece.
CP_API const CpScore* const* cp_repertoire_solos(const CpRepertoire* repertoire);

CP_END_DECLS

#endif
