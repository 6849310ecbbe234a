#include "offline/arrays/clean_sky.h"

#include "io/arrays/fits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEGREE (M_PI / 180)

double cp_fits_number(const CpFitsHeader* header, const char* name, double fallback) {
  char start[CP_FITS_CARD];
  const size_t length = (size_t)snprintf(start, sizeof start, "%-8s=", name);
  for (size_t i = 0; i < header->n_cards; ++i) {
    char card[CP_FITS_CARD + 1] = "";
    memcpy(card, header->cards + i * CP_FITS_CARD, CP_FITS_CARD);
    if (memcmp(card, start, length) == 0) {
      card[length + strcspn(card + length, "D")] = 'E'; // Fortran's exponent
      card[CP_FITS_CARD] = '\0';
      char* end = NULL;
      const double number = strtod(card + length, &end);
      return end == card + length ? fallback : number;
    }
  }
  return fallback;
}

/// Degrees along sky axis `i` for a pixel along image axis `j`, both counted from 1.
static double step(const CpFitsHeader* header, int i, int j) {
  char cd[] = {'C', 'D', (char)('0' + i), '_', (char)('0' + j), '\0'};
  char pc[] = {'P', 'C', cd[2], '_', cd[4], '\0'};
  if (cp_fits_number(header, "CD1_1", 0) != 0 || cp_fits_number(header, "CD1_2", 0) != 0) {
    return cp_fits_number(header, cd, 0);
  }
  const double sizes[] = {cp_fits_number(header, "CDELT1", 1), cp_fits_number(header, "CDELT2", 1)};
  const double turn = cp_fits_number(header, "CROTA2", 0) * DEGREE;
  if (turn != 0) {
    return sizes[j - 1] * (i == j ? cos(turn) : (i - j) * sin(turn));
  }
  return sizes[i - 1] * cp_fits_number(header, pc, i == j);
}

CpSkyBeam cp_sky_beam(const CpFitsHeader* header, CpCleanBeam beam) {
  const double axes[2][2] = {{beam.major * cos(beam.angle), beam.major * sin(beam.angle)},
                             {-beam.minor * sin(beam.angle), beam.minor * cos(beam.angle)}};
  // Pixels need not be square, so the ellipse's axes are found again from its moments on the sky.
  double east_east = 0;
  double east_north = 0;
  double north_north = 0;
  for (int k = 0; k < 2; ++k) {
    const double east = step(header, 1, 1) * axes[k][0] + step(header, 1, 2) * axes[k][1];
    const double north = step(header, 2, 1) * axes[k][0] + step(header, 2, 2) * axes[k][1];
    east_east += east * east;
    east_north += east * north;
    north_north += north * north;
  }
  const double mean = (east_east + north_north) / 2;
  const double spread = hypot((north_north - east_east) / 2, east_north);
  return (CpSkyBeam){sqrt(mean + spread), sqrt(fmax(mean - spread, 0)),
                     atan2(2 * east_north, north_north - east_east) / 2 / DEGREE};
}
