// The small images that CLEAN makes on the host: the components' shapes and the restoring beam.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_SHAPES_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_SHAPES_H

#include "gpu/arrays/clean/formulas.h"

/// The farthest that a component of this radius reaches from its centre, in whole pixels.
int cp_clean_shape_reach(double radius);

/// Draws a tapered paraboloid that sums to 1, and returns the sum of its squares.
double cp_clean_shape_draw(double radius, float* square);

/// Fits the main lobe of a PSF that is 1 at its origin and has no blanks.
CpCleanBeam cp_clean_beam_fit(const CpCleanSource* psf);

/// Beyond this many pixels the beam is lost in rounding.
double cp_clean_beam_reach(CpCleanBeam beam);
void cp_clean_beam_draw(CpCleanBeam beam, int reach_x, int reach_y, float* pixels);

#endif
