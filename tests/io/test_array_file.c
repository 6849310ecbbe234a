#include "io/arrays/fits.h"
#include "io/arrays/output.h"
#include "tests/io/arrays.h"

#include <fitsio.h>
#include <png.h>
#include <sndfile.h>
#include <sys/stat.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static const CpShape pair = {1, {2}};
static const CpShape two_by_three = {2, {2, 3}};
static const double one_to_six[] = {1, 2, 3, 4, 5, 6};

static void write_npy(const char* type, const char* order, const char* shape, const void* bytes,
                      size_t size) {
  char header[200];
  const int length =
      sprintf(header, "{'descr': %s, 'fortran_order': %s, 'shape': %s}\n", type, order, shape);
  FILE* const file = fopen("a.npy", "wbe");
  fprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, length, 0, header); // The values are not aligned
  fwrite(bytes, 1, size, file);
  assert_int_equal(fclose(file), 0);
}

static void npy_of_any_type_and_byte_order(void** state) {
  (void)state;
  static const struct {
    const char* type;
    const char* bytes;
    size_t size;
    double values[2];
    CpElementType natural;
  } cases[] = {
      {"'|b1'", BYTES("\1\0"), {1, 0}, CP_FLOAT32},
      {"'|u1'", BYTES("\xFF\2"), {255, 2}, CP_FLOAT32},
      {"'|i1'", BYTES("\xFF\2"), {-1, 2}, CP_FLOAT32},
      {"'<u2'", BYTES("\xFF\xFF\0\1"), {65535, 256}, CP_FLOAT32},
      {"'>i2'", BYTES("\xFF\xFE\0\1"), {-2, 1}, CP_FLOAT32},
      {"'>u4'", BYTES("\xFF\xFF\xFF\xFF\0\0\0\1"), {4294967295, 1}, CP_FLOAT64},
      {"'<i4'", BYTES("\xFF\xFF\xFF\xFF\1\0\0\1"), {-1, 16777217}, CP_FLOAT64},
      {"'<u8'", BYTES("\0\0\0\0\0\0\0\x80\1\0\0\0\0\0\0\0"), {0x1p63, 1}, CP_FLOAT64},
      {"'>i8'", BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"), {-0x1p63, 1}, CP_FLOAT64},
      {"'<f2'", BYTES("\0\xC1\1\0"), {-2.5, 0x1p-24}, CP_FLOAT32},
      {"'>f2'", BYTES("\x7C\0\x7E\0"), {INFINITY, NAN}, CP_FLOAT32},
      {"'>f4'", BYTES("\x3F\x80\0\0\xC0\0\0\0"), {1, -2}, CP_FLOAT32},
      {"'>f8'", BYTES("\x3F\xF0\0\0\0\0\0\1\xC0\0\0\0\0\0\0\0"), {1 + 0x1p-52, -2}, CP_FLOAT64},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    write_npy(cases[i].type, "False", "(2,)", cases[i].bytes, cases[i].size);
    cp_assert_array("a.npy", NULL, pair, cases[i].values);
    CpArrayFile* const file = cp_open_array("a.npy", NULL);
    assert_int_equal(cp_array_file_info(file)->type, cases[i].natural);
    cp_array_file_free(file);
  }
}

static void any_run_of_a_column_major_array_comes_row_by_row(void** state) {
  (void)state;
  enum {
    PLANES = 3,
    ROWS = 701,
    COLUMNS = 131,
    COUNT = PLANES * ROWS * COLUMNS
  };
  static int32_t stored[COUNT];
  static float values[COUNT + 1];
  for (int i = 0; i < COUNT; ++i) {
    stored[(i % COLUMNS * ROWS + i / COLUMNS % ROWS) * PLANES + i / COLUMNS / ROWS] = i;
  }
  write_npy("'<i4'", "True", "(3, 701, 131)", stored, sizeof stored);
  CpArrayFile* const file = cp_open_array("a.npy", NULL);
  static const size_t runs[][2] = {{0, COUNT}, {130, 2}, {777, 99999}, {COUNT - 1, 1}, {5, 0}};
  for (size_t r = 0; r < CP_COUNT(runs); ++r) {
    const size_t count = runs[r][1];
    values[count] = -1;
    assert_int_equal(cp_array_file_read(file, runs[r][0], count, CP_FLOAT32, values, NULL), CP_OK);
    for (size_t i = 0; i < count; ++i) {
      assert_int_equal(values[i], runs[r][0] + i);
    }
    assert_true(values[count] == -1);
  }
  assert_int_not_equal(cp_array_file_read(file, COUNT, 1, CP_FLOAT32, values, NULL), CP_OK);
  cp_array_file_free(file);
}

static void unusable_npy_is_refused(void** state) {
  (void)state;
  static const char* const cases[][3] = {
      {"'<c8'", "(1,)", "complex"},
      {"'|O'", "(1,)", "Python objects"},
      {"[('a', '<f4')]", "(1,)", "records"},
      {"'<f16'", "(1,)", "unusual"},
      {"'<f4'", "(3, 0)", "empty"},
      {"'<f4'", "(-1,)", "corrupt"},
      {"'<f4'", "(3,)", "cut short"},
      {"'<f4'", "(4294967296, 4294967296)", "limit"},
      {"'<f4'", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", "axes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    write_npy(cases[i][0], "False", cases[i][1], BYTES("12345678"));
    cp_assert_refused("a.npy", NULL, cases[i][2]);
  }
}

static void values_too_large_for_float32_are_refused_and_infinities_kept(void** state) {
  (void)state;
  const double values[] = {-INFINITY, 3e38, 1e39};
  write_npy("'<f8'", "False", "(3,)", values, sizeof values);
  CpArrayFile* const file = cp_open_array("a.npy", NULL);
  float found[3];
  CpError error;
  assert_int_equal(cp_array_file_read(file, 0, 2, CP_FLOAT32, found, &error), CP_OK);
  assert_true(found[0] == -INFINITY && found[1] == 3e38F);
  assert_int_equal(cp_array_file_read(file, 0, 3, CP_FLOAT32, found, &error), CP_ERR_LIMIT);
  CP_ASSERT_CONTAINS(error.message, "a.npy: it holds values beyond");
  cp_array_file_free(file);
}

/// Appends a header, from cards such as "BITPIX=16" with spaces between them, and its data.
static void add_unit(FILE* file, const char* cards, const void* bytes, size_t size) {
  char name[16];
  char value[32];
  for (int used = 0; sscanf(cards, " %15[^=]=%31s%n", name, value, &used) == 2; cards += used) {
    fprintf(file, *value == '\'' ? "%-8s= %-20s%50s" : "%-8s= %20s%50s", name, value, "");
  }
  fprintf(file, "%-*s", (int)(CP_FITS_BLOCK - ftell(file) % CP_FITS_BLOCK), "END");
  fwrite(bytes, 1, size, file);
  while (ftell(file) % CP_FITS_BLOCK) {
    fputc(0, file);
  }
}

static void fits_is_found_scaled_and_carried_over(void** state) {
  (void)state;
  const char* const path = "!sky[1].fits"; // To CFITSIO, a command and a filter
  FILE* const stream = fopen(path, "wbe");
  add_unit(stream, "SIMPLE=T BITPIX=8 NAXIS=0 EXTEND=T", BYTES(""));
  assert_int_equal(fflush(stream), 0);
  cp_assert_refused(path, NULL, "no image");
  add_unit(stream,
           "XTENSION='IMAGE' BITPIX=16 NAXIS=4 NAXIS1=3 NAXIS2=1 NAXIS3=1 NAXIS4=1 PCOUNT=0 "
           "GCOUNT=1 BSCALE=0.5 BZERO=10 BLANK=-1 CRVAL3=1.4E9 BUNIT='K' DATAMAX=11",
           BYTES("\0\2\xFF\xFF\xFF\xFD"));
  assert_int_equal(fclose(stream), 0);
  const CpShape shape = {2, {1, 3}};
  const double values[] = {11, NAN, 8.5};
  cp_assert_array(path, NULL, shape, values);

  CpArrayFile* const input = cp_open_array(path, NULL);
  const CpFitsKey keys[] = {{"BUNIT", "Jy/beam", 0, NULL}, {"BMAJ", NULL, 1.25e-5, "degrees"}};
  CpArrayLayout layout = {shape, CP_FLOAT64, false, cp_array_file_info(input)->header, keys, 2};
  assert_int_equal(cp_array_save("same.fits", &layout, values, NULL), CP_OK);
  layout.shape = pair;
  assert_int_equal(cp_array_save("other.fits", &layout, values, NULL), CP_OK);
  cp_array_file_free(input);

  cp_assert_array("same.fits", NULL, shape, values);
  CpArrayFile* file = cp_open_array("same.fits", NULL);
  const CpFitsHeader* const header = cp_array_file_info(file)->header;
  assert_int_equal(header->shape.rank, 4);
  assert_int_equal(header->n_cards, 3);
  assert_memory_equal(header->cards, "CRVAL3  =                1.4E9", 30);
  assert_memory_equal(header->cards + CP_FITS_CARD, "BUNIT   = 'Jy/beam '", 20);
  assert_memory_equal(header->cards + 2 * CP_FITS_CARD, "BMAJ    =             1.25E-05 /", 32);
  cp_array_file_free(file);
  file = cp_open_array("other.fits", NULL);
  assert_int_equal(cp_array_file_info(file)->header->n_cards, 2);
  cp_array_file_free(file);
}

static void assert_carries_only(const char* path, const char* card) {
  CpArrayFile* const file = cp_open_array(path, NULL);
  const CpFitsHeader* const header = cp_array_file_info(file)->header;
  assert_memory_equal(header->cards, card, strlen(card));
  assert_int_equal(header->n_cards, 1);
  cp_array_file_free(file);
}

static void fits_that_is_unsigned_or_compressed(void** state) {
  (void)state;
  static const int types[] = {ULONGLONG_IMG, USHORT_IMG, LONG_IMG};
  for (size_t i = 0; i < CP_COUNT(types); ++i) {
    fitsfile* plain = NULL;
    int result = 0;
    fits_create_file(&plain, "!u.fits", &result);
    fits_create_img(plain, types[i], 4, (long[]){3, 2, 1, 1}, &result);
    fits_write_key_str(plain, "BUNIT", "Jy", NULL, &result);
    fits_write_img(plain, TINT, 1, 6, (int[]){1, 2, 3, 4, 5, 6}, &result);
    fits_write_chksum(plain, &result);
    if (types[i] != ULONGLONG_IMG) { // Which has no compressed form
      fitsfile* packed = NULL;
      fits_create_file(&packed, "!u.fz", &result);
      fits_img_compress(plain, packed, &result);
      assert_int_equal(fits_close_file(packed, &result), 0);
      cp_assert_array("u.fz", NULL, two_by_three, one_to_six);
      assert_carries_only("u.fz", "BUNIT ");
    }
    assert_int_equal(fits_close_file(plain, &result), 0);
    cp_assert_array("u.fits", NULL, two_by_three, one_to_six);
  }
}

static void colour_becomes_luma(void** state) {
  (void)state;
  png_image image = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 1};
  image.format = PNG_FORMAT_RGBA;
  assert_true(png_image_write_to_file(&image, "c.png", 0, "\0\0\xFA\xFF\7\7\7\0", 0, NULL));
  cp_assert_array("c.png", NULL, (CpShape){2, {1, 2}}, (double[]){28.5, 7});
}

static void haar_files_as_the_original_and_as_people_write_them(void** state) {
  (void)state;
  cp_scratch_write("h", BYTES("binary \n\2\0\0\0\1\0\0\0\0\0\x80\x3F\0\0\0\x40"));
  cp_assert_array("h", NULL, (CpShape){2, {1, 2}}, one_to_six);
  static const char* const good[] = {
      "3 cols 2 rows\n1.00000 2.00000 3.00000\n4.00000 5.00000 6.00000\n",
      ("\xEF\xBB\xBF\r\n3 cols\t2 rows\r\n\r\n+1\t2e0 0x3 \r\n4 5. 6"),
  };
  for (size_t i = 0; i < CP_COUNT(good); ++i) {
    cp_scratch_write("h.data", good[i], strlen(good[i]));
    cp_assert_array("h.data", NULL, two_by_three, one_to_six);
  }
  static const char* const bad[][2] = {
      {"2 cols 2 rows\n1 2\n3,5 4\n", "line 3: '3,5' is not a number"},
      {"2 cols 2 rows\n1 2\n3\n", "3 numbers follow"},
      {"1 cols 1 rows\n1 2\n", "2 numbers follow"},
      {"99999999 cols 99999999 rows\n1\n", "1 numbers follow"},
      {"1 2\n3 4\n", "640 cols 480 rows"},
  };
  for (size_t i = 0; i < CP_COUNT(bad); ++i) {
    cp_scratch_write("h.txt", bad[i][0], strlen(bad[i][0]));
    cp_assert_refused("h.txt", NULL, bad[i][1]);
  }
}

static void raw_values_must_fill_their_shape(void** state) {
  (void)state;
  const float values[] = {1, 2, 3, 4, 5, 6};
  cp_scratch_write("four.IMG", values, 4 * sizeof *values);
  cp_assert_array("four.IMG", NULL, (CpShape){2, {2, 2}}, one_to_six);
  cp_scratch_write("six", values, sizeof values);
  cp_assert_array("six", "2x3", two_by_three, one_to_six);
  cp_assert_array("six", "6", (CpShape){1, {6}}, one_to_six);
  cp_assert_refused("six", NULL, "--shape");
  cp_assert_refused("six", "2,2", "holds 6");
  assert_int_equal(rename("six", "six.raw"), 0);
  cp_assert_refused("six.raw", NULL, "not a square");

  CpArrayFile* file = cp_open_array("four.IMG", NULL);
  assert_non_null(cp_array_file_view(file, CP_FLOAT32));
  assert_null(cp_array_file_view(file, CP_FLOAT64));
  cp_array_file_free(file);
  assert_int_equal(cp_array_file_open("six.raw", &(CpArrayHints){.shape = "2x3x"}, &file, NULL),
                   CP_ERR_ARGUMENT);
}

static void audio_is_read_from_any_place(void** state) {
  (void)state;
  SF_INFO info = {.samplerate = 8000, .channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE* const sound = sf_open("s.wav", SFM_WRITE, &info);
  sf_writef_float(sound, (float[]){0, 2, 1, 3, 2, 4}, 3);
  sf_close(sound);
  cp_assert_array("s.wav", NULL, (CpShape){1, {3}}, one_to_six);
  cp_assert_refused("s.wav", "3", "a shape of its own");

  CpArrayFile* const file = cp_open_array("s.wav", NULL);
  float last = 0;
  assert_int_equal(cp_array_file_info(file)->rate_hz, 8000);
  assert_int_equal(cp_array_file_read(file, 2, 1, CP_FLOAT32, &last, NULL), CP_OK);
  assert_true(last == 3);
  cp_array_file_free(file);
}

static void a_file_cut_anywhere_is_refused(void** state) {
  (void)state;
  static const char* const paths[] = {"cut.npy", "cut.fits", "cut.png", "cut.data"};
  const CpArrayLayout layout = {.shape = two_by_three, .type = CP_FLOAT64};
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    assert_int_equal(cp_array_save(paths[i], &layout, one_to_six, NULL), CP_OK);
    struct stat entry;
    assert_int_equal(stat(paths[i], &entry), 0);
    const off_t used = i == 1 ? CP_FITS_BLOCK + (off_t)sizeof one_to_six : entry.st_size;
    for (off_t size = used - 1; size >= 0; --size) {
      assert_int_equal(truncate(paths[i], size), 0);
      cp_assert_refused(paths[i], NULL, "");
    }
  }
}

static void what_is_no_array_is_named(void** state) {
  (void)state;
  assert_int_equal(mkfifo("pipe", 0600), 0);
  cp_scratch_write("sky.fits.gz", BYTES("\x1F\x8B\x08\0"));
  cp_scratch_write("page.fits", BYTES("<html>"));
  cp_scratch_write("photo.jpg", BYTES("\xFF\xD8\xFF\xE0"));
  cp_assert_refused("photo.jpg", NULL, "convert it to one of these");
  cp_assert_refused("pipe", NULL, "pipe or device");
  cp_assert_refused(".", NULL, "folder");
  cp_assert_refused("missing.npy", NULL, "No such file");
  cp_assert_refused("sky.fits.gz", NULL, "unpack");
  cp_assert_refused("page.fits", NULL, "not a FITS file");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(npy_of_any_type_and_byte_order),
      cmocka_unit_test(any_run_of_a_column_major_array_comes_row_by_row),
      cmocka_unit_test(unusable_npy_is_refused),
      cmocka_unit_test(values_too_large_for_float32_are_refused_and_infinities_kept),
      cmocka_unit_test(fits_is_found_scaled_and_carried_over),
      cmocka_unit_test(fits_that_is_unsigned_or_compressed),
      cmocka_unit_test(colour_becomes_luma),
      cmocka_unit_test(haar_files_as_the_original_and_as_people_write_them),
      cmocka_unit_test(raw_values_must_fill_their_shape),
      cmocka_unit_test(audio_is_read_from_any_place),
      cmocka_unit_test(a_file_cut_anywhere_is_refused),
      cmocka_unit_test(what_is_no_array_is_named),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
