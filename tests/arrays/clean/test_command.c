// `collaparte clean`, as a user runs it.
#include "io/arrays/output.h"
#include "offline/arrays/clean_sky.h"
#include "tests/arrays/clean/sky.h"
#include "tests/cli/run.h"
#include "tests/io/arrays.h"

enum {
  WIDTH = 48,
  HEIGHT = 40,
  SOURCE = 17 * WIDTH + 30, ///< The index of the one point source
};

static const CpFitsKey COORDINATES[] = {
    {"CTYPE1", .text = "RA---SIN"}, {"CRVAL1", .number = 187.7059}, {"CRPIX1", .number = 25},
    {"CDELT1", .number = -1e-4},    {"CDELT2", .number = 1e-4},     {"BMAJ", .number = 9}};

static void save(const char* path, CpImage image) {
  const CpArrayLayout layout = {{2, {(size_t)image.height, (size_t)image.width}},
                                CP_FLOAT32,
                                .keys = COORDINATES,
                                .n_keys = CP_COUNT(COORDINATES)};
  assert_int_equal(cp_array_save(path, &layout, image.pixels, NULL), CP_OK);
}

/// A source of flux 3, seen through a Gaussian whose long axis points up and to the right.
static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  const CpImage sky = cp_image(WIDTH, HEIGHT);
  const CpImage psf = cp_image(31, 31);
  save("zeros.npy", psf);
  sky.pixels[SOURCE] = 3;
  for (int y = -15; y <= 15; ++y) {
    for (int x = -15; x <= 15; ++x) {
      *cp_pixel(psf, x + 15, y + 15) = (float)cp_gaussian((x + y) / 2.0, x - y, M_SQRT2);
    }
  }
  const CpImage dirty = cp_sky_convolve(sky, psf);
  save("mask.npy", sky);
  save("dirty.npy", dirty), save("dirty.fits", dirty), save("dirty.img", dirty);
  save("dirty.png", dirty);
  save("psf.npy", psf), save("psf.fits", psf), save("psf.img", psf);
  free(dirty.pixels), free(psf.pixels), free(sky.pixels);
  return 0;
}

static float at_source(const char* path) {
  CpArrayFile* const file = cp_open_array(path, strstr(path, ".img") ? "40x48" : NULL);
  float value = NAN;
  assert_int_equal(cp_array_file_read(file, SOURCE, 1, CP_FLOAT32, &value, NULL), CP_OK);
  cp_array_file_free(file);
  return value;
}

static void writes_three_images_in_the_dirty_format(void** state) {
  (void)state;
  cp_assert_runs("clean dirty.npy psf.fits a --scales 0 --gain 0.5 --iterations 2",
                 "2 iterations on the CPU reached the limit");
  CP_ASSERT_NEAR(at_source("a-model.npy"), 2.25, 1e-5);
  CP_ASSERT_NEAR(at_source("a-residual.npy"), 0.75, 1e-5);
  CP_ASSERT_NEAR(at_source("a-restored.npy"), 3, 1e-4);
  cp_assert_runs("clean dirty.npy psf.npy ./", "flux 3");
  CP_ASSERT_NEAR(at_source("restored.npy"), 3, 1e-3);
}

static void a_picture_s_results_keep_their_values(void** state) {
  (void)state;
  cp_assert_runs("clean dirty.png psf.npy p --scales 0 --gain 0.25 --iterations 1", "1 iteration");
  CP_ASSERT_NEAR(at_source("p-model.npy") / at_source("dirty.png"), 0.25, 1e-6);
}

static void raw_files_are_read_and_the_threshold_holds(void** state) {
  (void)state;
  cp_assert_runs("clean dirty.img psf.img b --shape 40x48 --threshold 0.03",
                 "reached the threshold");
  CP_ASSERT_NEAR(at_source("b-residual.img"), 0.0285, 0.0015);
}

static void the_mask_and_the_patch_apply(void** state) {
  (void)state;
  cp_assert_runs("clean dirty.npy psf.npy c --scales 0,4 --mask mask.npy --patch 9",
                 "0 of scale 4");
  CP_ASSERT_NEAR(at_source("c-model.npy"), 3, 1e-4);
}

static bool has_card(const CpFitsHeader* header, const char* start) {
  return memmem(header->cards, header->n_cards * 80, start, strlen(start)) != NULL;
}

static void fits_keeps_its_coordinates_and_gains_the_beam(void** state) {
  (void)state;
  cp_assert_runs("clean dirty.fits psf.fits d", "flux 3");
  const char* const paths[] = {"d-model.fits", "d-residual.fits", "d-restored.fits"};
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    CpArrayFile* const file = cp_open_array(paths[i], NULL);
    const CpFitsHeader* const header = cp_array_file_info(file)->header;
    assert_true(has_card(header, "CTYPE1  = 'RA---SIN'"));
    assert_true(has_card(header, i ? "BUNIT   = 'JY/BEAM" : "BUNIT   = 'JY/PIXEL"));
    CP_ASSERT_NEAR(cp_fits_number(header, "CRVAL1", 0), 187.7059, 0);
    CP_ASSERT_NEAR(cp_fits_number(header, "BMAJ", 0), 2 * 2.35482e-4, 1e-8);
    CP_ASSERT_NEAR(cp_fits_number(header, "BMIN", 0), 2.35482e-4, 1e-8);
    CP_ASSERT_NEAR(cp_fits_number(header, "BPA", 0), -45, 1e-3); // East is to the left
    cp_array_file_free(file);
  }
}

static void the_beam_turns_with_the_sky(void** state) {
  (void)state;
  const char* const spellings[][4] = {
      {"CDELT1  = -2.0D0", "CDELT2  = 2", "CROTA2  = 90", ""},
      {"CD1_2   = -2", "CD2_1   = -2", "CDELT1  = 7", ""},
      {"PC1_1   = 0", "PC2_2   = 0", "PC1_2   = -2", "PC2_1   = -2"}};
  for (size_t i = 0; i < CP_COUNT(spellings); ++i) {
    char cards[4 * 80 + 1];
    snprintf(cards, sizeof cards, "%-80s%-80s%-80s%-80s", spellings[i][0], spellings[i][1],
             spellings[i][2], spellings[i][3]);
    const CpSkyBeam beam =
        cp_sky_beam(&(CpFitsHeader){cards, .n_cards = 4}, (CpCleanBeam){3, 1, M_PI / 6});
    CP_ASSERT_NEAR(beam.major, 6, 1e-9);
    CP_ASSERT_NEAR(beam.minor, 2, 1e-9);
    CP_ASSERT_NEAR(beam.angle, 30, 1e-9);
  }
}

static void the_beam_and_the_units_follow_the_header(void** state) {
  (void)state;
  const struct {
    const char *unit, *axis, *brightness, *model;
    double degrees, angle;
  } cases[] = {{"arcsec", "RA---SIN", "mJy/beam", "mJy/pixel", 1 / 3600.0, 60},
               {"ARCMIN ", "DEC--SIN", "K", "K beam/pixel", 1 / 60.0, 30},
               {"arc-sec", "RA---SIN", "", "JY/PIXEL", 1 / 3600.0, 60},
               {"Degrees", "RA---SIN", "", "JY/PIXEL", 1, 60},
               {"mas", "GLON-TAN", "", "JY/PIXEL", 1 / 3.6e6, 60},
               {"rad", "GLAT-TAN", "JY/BEAM ", "JY/PIXEL", 180 / M_PI, 30}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    char cards[4 * 80 + 1];
    snprintf(cards, sizeof cards,
             "CUNIT1  = '%-68s'CUNIT2  = '%-68s'CTYPE1  = '%-68s'BUNIT   = '%-68s'", cases[i].unit,
             cases[i].unit, cases[i].axis, cases[i].brightness);
    const CpFitsHeader header = {cards, .n_cards = 4};
    const CpSkyBeam beam = cp_sky_beam(&header, (CpCleanBeam){3, 1, M_PI / 6});
    CP_ASSERT_NEAR(beam.major / cases[i].degrees, 3, 1e-9);
    CP_ASSERT_NEAR(beam.angle, cases[i].angle, 1e-9);
    const CpFitsText model = cp_sky_unit(&header, true);
    assert_string_equal(model.text, cases[i].model);
  }
  char card[80 + 1];
  snprintf(card, sizeof card, "%-80s", "CUNIT2  = 'pixel'");
  assert_true(
      isnan(cp_sky_beam(&(CpFitsHeader){card, .n_cards = 1}, (CpCleanBeam){3, 1, 0}).major));
}

static void a_run_that_fails_says_so_and_writes_nothing(void** state) {
  (void)state;
  save("ringing.npy", (CpImage){5, 1, (float[]){-0.9F, -0.9F, 1, -0.9F, -0.9F}});
  cp_assert_fails("clean dirty.npy ringing.npy f", 1, "dirty.npy: CLEAN diverged");
  cp_assert_fails("clean dirty.npy psf.npy f --scales 4 --mask mask.npy", 1, "no room");
  assert_int_not_equal(access("f-model.npy", F_OK), 0);
}

static void mistakes_are_named_and_write_nothing(void** state) {
  (void)state;
  cp_assert_fails("clean dirty.npy psf.npy", 2, "missing");
  cp_assert_fails("clean dirty.npy psf.npy e --scales 0,,4", 2, "--scales takes");
  cp_assert_fails("clean dirty.npy psf.npy e --scales 0,-4", 2, "not -4");
  cp_assert_fails("clean dirty.npy psf.npy e --scales 0,30", 2, "more than the image");
  cp_assert_fails("clean dirty.npy psf.npy e --gain 0", 2, "gain");
  cp_assert_fails("clean dirty.npy psf.npy e --mask psf.npy", 1, "the mask psf.npy is 31 x 31");
  cp_assert_fails("clean dirty.npy zeros.npy e", 1, "zeros.npy: the PSF holds nothing");
  cp_assert_fails("clean dirty.npy absent.npy e", 1, "absent.npy");
  cp_assert_fails("clean dirty.npy psf.npy nowhere/e", 1, "nowhere");
  cp_assert_fails("clean dirty.npy psf.npy e --device gpu:99", 1, "GPU");
  assert_int_not_equal(access("e-model.npy", F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_three_images_in_the_dirty_format),
      cmocka_unit_test(a_picture_s_results_keep_their_values),
      cmocka_unit_test(raw_files_are_read_and_the_threshold_holds),
      cmocka_unit_test(the_mask_and_the_patch_apply),
      cmocka_unit_test(fits_keeps_its_coordinates_and_gains_the_beam),
      cmocka_unit_test(the_beam_turns_with_the_sky),
      cmocka_unit_test(the_beam_and_the_units_follow_the_header),
      cmocka_unit_test(a_run_that_fails_says_so_and_writes_nothing),
      cmocka_unit_test(mistakes_are_named_and_write_nothing),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
