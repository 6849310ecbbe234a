#include "offline/arrays/clean_sky.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DEGREE (M_PI / 180)

/// Of the unit of sky axis `i`. The letters of spellings such as ARCSECONDS and arc-sec start as
/// the standard's do. NAN if it is no known angle.
static double degrees_in_unit(const CpFitsHeader* header, int i) {
  static const struct {
    const char* name;
    double degrees;
  } UNITS[] = {{"deg", 1},           {"arcmin", 1 / 60.0},       {"arcs", 1 / 3600.0},
               {"mas", 1e-3 / 3600}, {"milliarcs", 1e-3 / 3600}, {"uas", 1e-6 / 3600},
               {"rad", 1 / DEGREE}};
  const CpFitsText unit = cp_fits_text(header, i == 1 ? "CUNIT1" : "CUNIT2");
  char letters[sizeof unit.text] = "";
  for (size_t k = 0, n = 0; unit.text[k]; ++k) {
    if (!isspace((unsigned char)unit.text[k]) && !strchr("-_", unit.text[k])) {
      letters[n++] = unit.text[k];
    }
  }
  for (size_t k = 0; k < sizeof UNITS / sizeof *UNITS; ++k) {
    if (strncasecmp(letters, UNITS[k].name, strlen(UNITS[k].name)) == 0) {
      return UNITS[k].degrees;
    }
  }
  return *letters ? NAN : 1;
}

/// The distance along sky axis `i` for a pixel along image axis `j`, both counted from 1.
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

static double degrees_along(const CpFitsHeader* header, int i, const double pixels[2]) {
  return degrees_in_unit(header, i) *
         (step(header, i, 1) * pixels[0] + step(header, i, 2) * pixels[1]);
}

CpSkyBeam cp_sky_beam(const CpFitsHeader* header, CpCleanBeam beam) {
  const double axes[2][2] = {{beam.major * cos(beam.angle), beam.major * sin(beam.angle)},
                             {-beam.minor * sin(beam.angle), beam.minor * cos(beam.angle)}};
  const CpFitsText first = cp_fits_text(header, "CTYPE1");
  const int latitude = strstr(first.text, "DEC") || strstr(first.text, "LAT") ? 1 : 2;
  // Pixels need not be square, so the ellipse's axes are found again from its moments on the sky.
  double east_east = 0;
  double east_north = 0;
  double north_north = 0;
  for (int k = 0; k < 2; ++k) {
    const double east = degrees_along(header, 3 - latitude, axes[k]);
    const double north = degrees_along(header, latitude, axes[k]);
    east_east += east * east;
    east_north += east * north;
    north_north += north * north;
  }
  const double mean = (east_east + north_north) / 2;
  const double spread = hypot((north_north - east_east) / 2, east_north);
  return (CpSkyBeam){sqrt(mean + spread), sqrt(fmax(mean - spread, 0)),
                     atan2(2 * east_north, north_north - east_east) / 2 / DEGREE};
}

CpFitsText cp_sky_unit(const CpFitsHeader* header, bool per_pixel) {
  const CpFitsText given = cp_fits_text(header, "BUNIT");
  const char* const unit = *given.text ? given.text : "JY/BEAM";
  const char* const beam = strcasestr(unit, "/beam");
  const char* const ending = !per_pixel       ? ""
                             : !beam          ? " beam/pixel"
                             : beam[1] == 'B' ? "/PIXEL"
                                              : "/pixel";
  CpFitsText made;
  snprintf(made.text, sizeof made.text, "%.*s%s",
           (int)(per_pixel && beam ? (size_t)(beam - unit) : strlen(unit)), unit, ending);
  return made;
}
