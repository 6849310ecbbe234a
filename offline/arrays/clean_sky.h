// The restoring beam and the units of CLEAN's results, in a FITS image's own terms.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_CLEAN_SKY_H
#define COLLAPARTE_OFFLINE_ARRAYS_CLEAN_SKY_H

#include "collaparte/clean.h"
#include "io/arrays/fits_cards.h"

/// In degrees.
typedef struct {
  double major, minor;
  double angle; ///< From north through east, from -90 to 90
} CpSkyBeam;

/// Reads the pixels' size and rotation from CDi_j, or from CDELTi with PCi_j or CROTA2, in the
/// units of CUNITi. `major` is NAN if those are no known angles.
CpSkyBeam cp_sky_beam(const CpFitsHeader* header, CpCleanBeam beam);

/// The dirty image's BUNIT, or janskys a beam if it has none. `per_pixel` gives the model's
/// instead.
CpFitsText cp_sky_unit(const CpFitsHeader* header, bool per_pixel);

#endif
