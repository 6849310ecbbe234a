// The restoring beam in a FITS image's sky coordinates.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_CLEAN_SKY_H
#define COLLAPARTE_OFFLINE_ARRAYS_CLEAN_SKY_H

#include "collaparte/clean.h"
#include "io/arrays/array.h"

/// In degrees.
typedef struct {
  double major, minor;
  double angle; ///< From north through east, from -90 to 90
} CpSkyBeam;

/// The number on a card, or `fallback` if there is no such card or number.
double cp_fits_number(const CpFitsHeader* header, const char* name, double fallback);

/// Reads the pixels' size and rotation from CDi_j, or from CDELTi with PCi_j or CROTA2.
CpSkyBeam cp_sky_beam(const CpFitsHeader* header, CpCleanBeam beam);

#endif
