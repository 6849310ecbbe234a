// Which part someone who comes to rehearse most likely plays.
#ifndef COLLAPARTE_CLI_REHEARSE_SOLO_PART_H
#define COLLAPARTE_CLI_REHEARSE_SOLO_PART_H

#include "collaparte/score.h"

/// The index of a part that has pitched notes. The score must have some.
size_t cp_solo_part_guess(const CpScore* score);

#endif
