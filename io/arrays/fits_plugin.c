#include "io/arrays/fits_plugin.h"

#include "io/arrays/fits.h"

#include <fitsio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static CpStatus explain(const CpArraySource* source, int result, CpError* error) {
  char cause[FLEN_STATUS];
  fits_get_errstatus(result, cause);
  return result ? CP_REFUSE(source, error, CP_ERR_FORMAT,
                            "the FITS file is cut short or corrupt (%s)", cause)
                : CP_OK;
}

/// Returns the image's rank, or 0 if there is no image.
static int go_to_image(fitsfile* file, int* result) {
  for (; !*result; fits_movrel_hdu(file, 1, NULL, result)) {
    int kind = 0;
    int rank = 0;
    if (!fits_get_hdu_type(file, &kind, result) && kind == IMAGE_HDU &&
        !fits_get_img_dim(file, &rank, result) && rank > 0) {
      return rank;
    }
  }
  return 0;
}

/// Comes back to the image that it starts from. Whatever is wrong with the others does not matter.
static void note_other_images(fitsfile* file, CpArraySource* source, int* result) {
  int own = 0;
  int count = 0;
  int later_result = *result;
  fits_get_hdu_num(file, &own);
  for (; go_to_image(file, &later_result); fits_movrel_hdu(file, 1, NULL, &later_result)) {
    ++count;
  }
  fits_movabs_hdu(file, own, NULL, result);
  if (count > 1) {
    CP_NOTE(source,
            "it holds %d images, and only the first is read; CFITSIO's imcopy can put any other in "
            "a file of its own",
            count);
  }
}

static double read_number(fitsfile* file, const char* name, double absent, int* result) {
  double number = absent;
  if (fits_read_key_dbl(file, name, &number, NULL, result) == KEY_NO_EXIST) {
    *result = 0;
  }
  return number;
}

static CpStored read_storage(fitsfile* file, int bitpix, int* result) {
  CpStored stored = {
      .kind = bitpix < 0           ? CP_FLOATING
              : bitpix == BYTE_IMG ? CP_UNSIGNED
                                   : CP_SIGNED,
      .size = (size_t)abs(bitpix) / 8,
      .is_big_endian = true,
  };
  stored.zero = read_number(file, "BZERO", 0, result);
  stored.scale = read_number(file, "BSCALE", 1, result);
  stored.blank = bitpix < 0 ? NAN : read_number(file, "BLANK", NAN, result);
  if (bitpix == LONGLONG_IMG && stored.zero == 0x1p63 && stored.scale == 1) {
    stored.kind = CP_UNSIGNED; // Adding so large a zero in floating point would round them away
    stored.flips_top_bit = true;
    stored.blank += stored.zero;
    stored.zero = 0;
  }
  stored.is_scaled = stored.zero != 0 || stored.scale != 1 || !isnan(stored.blank);
  return stored;
}

/// Whether a card would still be true of other values in another file.
static bool is_carried(char* card) {
  static const char* const others[] = {"INHERIT ", "ZHECKSUM", "ZDATASUM", "ZMASKCMP"};
  for (size_t i = 0; i < sizeof others / sizeof *others; ++i) {
    if (strncmp(card, others[i], strlen(others[i])) == 0) {
      return false;
    }
  }
  const int kind = fits_get_keyclass(card);
  return kind != TYP_STRUC_KEY && kind != TYP_CMPRS_KEY && kind != TYP_SCAL_KEY &&
         kind != TYP_NULL_KEY && kind != TYP_RANG_KEY && kind != TYP_HDUID_KEY &&
         kind != TYP_CKSUM_KEY;
}

static void read_cards(fitsfile* file, CpFitsHeader* header, int* result) {
  int count = 0;
  // fits_convert_hdr2str() would fill memory with a whole image of zeros, to unpack the header.
  fits_hdr2str(file, false, NULL, 0, &header->cards, &count, result);
  for (int i = 0; i < count && !*result; ++i) {
    char card[CP_FITS_CARD + 1] = "";
    memcpy(card, header->cards + i * CP_FITS_CARD, CP_FITS_CARD);
    if (is_carried(card)) {
      memcpy(header->cards + header->n_cards++ * CP_FITS_CARD, card, CP_FITS_CARD);
    }
  }
}

static CpStatus open_image(CpFitsImage* image, CpArraySource* source, CpError* error) {
  // CFITSIO gets the bytes and never the name, in which it would look for URLs and filters.
  image->bytes = (void*)source->bytes;
  image->n_bytes = source->n_bytes;
  fitsfile* file = NULL;
  int result = 0;
  fits_open_memfile(&file, "image", READONLY, &image->bytes, &image->n_bytes, 0, NULL, &result);
  image->handle = file;
  const int rank = go_to_image(file, &result);
  if (file && result == END_OF_FILE) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "the FITS file holds no image, or is cut short before it");
  }
  if (rank > CP_MAX_RANK) {
    return CP_REFUSE(source, error, CP_ERR_LIMIT, "it has more than %d axes", CP_MAX_RANK);
  }
  if (result) {
    return explain(source, result, error);
  }
  int bitpix = 0;
  LONGLONG lengths[CP_MAX_RANK] = {0};
  LONGLONG start = 0;
  LONGLONG end = 0;
  fits_get_img_paramll(file, rank, &bitpix, &source->shape.rank, lengths, &result);
  for (int axis = 0; axis < rank; ++axis) {
    source->shape.dims[axis] = (size_t)lengths[rank - 1 - axis];
  }
  fits_get_hduaddrll(file, NULL, &start, &end, &result);
  image->offset = (size_t)start;
  image->is_compressed = fits_is_compressed_image(file, &result);
  if (image->is_compressed && (size_t)end > source->n_bytes) {
    result = END_OF_FILE;
  }
  source->stored = read_storage(file, bitpix, &result);
  read_cards(file, &source->header, &result);
  note_other_images(file, source, &result);
  return explain(source, result, error);
}

static CpStatus decompress(CpFitsImage* image, CpArraySource* source, CpElementType type,
                           CpError* error) {
  const CpShape* const shape = &source->shape;
  long ones[CP_MAX_RANK];
  long ends[CP_MAX_RANK];
  for (int axis = 0; axis < shape->rank; ++axis) {
    ones[axis] = 1;
    ends[axis] = (long)shape->dims[shape->rank - 1 - axis];
  }
  int has_blanks = 0;
  int result = 0;
  // As a subset, since fits_read_img() takes no more than three axes.
  if (type == CP_FLOAT64) {
    fits_read_subset(image->handle, TDOUBLE, ones, ends, ones, &(double){NAN}, source->decoded,
                     &has_blanks, &result);
  } else {
    fits_read_subset(image->handle, TFLOAT, ones, ends, ones, &(float){NAN}, source->decoded,
                     &has_blanks, &result);
  }
  return explain(source, result, error);
}

static void close_image(CpFitsImage* image) {
  int result = 0;
  fits_close_file(image->handle, &result);
}

CP_API const CpFitsPlugin cp_fits_plugin = {open_image, decompress, close_image};
