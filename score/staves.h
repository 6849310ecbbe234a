// The staves of a part, such as a pianist's hands, as a part of their own.
#ifndef COLLAPARTE_SCORE_STAVES_H
#define COLLAPARTE_SCORE_STAVES_H

#include "collaparte/score.h"

/// `chosen` has a bit for each staff of each part, and room for twice as many parts. If it takes
/// only some staves of any part, makes a copy in which they are a new part on the same channel,
/// before the drums, and changes `chosen` to match. Otherwise sets `split` to NULL.
CpStatus cp_score_split_staves(const CpScore* score, unsigned* chosen, CpScore** split,
                               CpError* error);

#endif
