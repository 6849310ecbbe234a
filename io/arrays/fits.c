#include "io/arrays/fits.h"

#include "base/plugin.h"
#include "io/arrays/fits_plugin.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  NAME_LENGTH = 8,
  // CFITSIO takes memory for the size that a header claims before it looks at the data.
  FREELY_PACKED_VALUES = 1 << 24,
  MAX_VALUES_PER_BYTE = 2048, // Twice what gzip makes of zeros
};

static CpStatus read_values(const CpFitsPlugin* plugin, CpFitsImage* image, CpArraySource* source,
                            CpError* error) {
  if (!image->is_compressed) {
    return cp_source_locate(source, image->offset, error);
  }
  CpStatus status = cp_source_check_shape(source, error);
  const size_t count = cp_shape_count(&source->shape);
  if (status == CP_OK && count > FREELY_PACKED_VALUES &&
      count / MAX_VALUES_PER_BYTE > source->n_bytes) {
    return CP_REFUSE(source, error, CP_ERR_LIMIT,
                     "its %zu bytes claim to unpack to %zu values, past the limit of %d a byte; if "
                     "that is right, unpack it with funpack",
                     source->n_bytes, count, MAX_VALUES_PER_BYTE);
  }
  const CpElementType type = cp_stored_type(&source->stored);
  status = status == CP_OK ? cp_source_make_room(source, type, error) : status;
  return status == CP_OK ? plugin->decompress(image, source, type, error) : status;
}

CpStatus cp_fits_read(CpArraySource* source, CpError* error) {
  const CpFitsPlugin* const plugin = cp_plugin_find("fits", "cp_fits_plugin", error);
  if (!plugin) {
    return CP_ERR_IO;
  }
  CpFitsImage image = {0};
  CpStatus status = plugin->open(&image, source, error);
  if (status == CP_OK) {
    status = read_values(plugin, &image, source, error);
  }
  plugin->close(&image);
  source->header.shape = source->shape;
  source->shape = cp_shape_squeeze(source->shape, 2);
  return status;
}

__attribute__((format(printf, 2, 3))) static void write_card(FILE* stream, const char* format,
                                                             ...) {
  char card[CP_FITS_CARD + 1];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(card, sizeof card, format, arguments);
  va_end(arguments);
  fprintf(stream, "%-*s", CP_FITS_CARD, card);
}

static void write_key(FILE* stream, const CpFitsKey* key) {
  const char* const slash = key->comment ? " / " : "";
  const char* const comment = key->comment ? key->comment : "";
  if (key->text) {
    write_card(stream, "%-8s= '%-8s'%s%s", key->name, key->text, slash, comment);
  } else if (!isnan(key->number)) {
    write_card(stream, "%-8s= %20.15G%s%s", key->name, key->number, slash, comment);
  }
}

static bool is_replaced(const char* card, const CpArrayLayout* layout) {
  for (size_t i = 0; i < layout->n_keys; ++i) {
    char name[NAME_LENGTH + 1];
    snprintf(name, sizeof name, "%-8s", layout->keys[i].name);
    if (memcmp(card, name, NAME_LENGTH) == 0) {
      return true;
    }
  }
  return false;
}

static bool are_alike(CpShape a, CpShape b) {
  a = cp_shape_squeeze(a, 1);
  b = cp_shape_squeeze(b, 1);
  return a.rank == b.rank && memcmp(a.dims, b.dims, (size_t)a.rank * sizeof *a.dims) == 0;
}

void cp_fits_write_header(FILE* stream, const CpArrayLayout* layout) {
  const CpFitsHeader* const header = layout->header;
  const bool is_carried = header && are_alike(header->shape, layout->shape);
  const CpShape* const shape = is_carried ? &header->shape : &layout->shape;
  write_card(stream, CP_FITS_MAGIC " %20s", "T");
  write_card(stream, "BITPIX  = %20d", -8 * (int)cp_element_bytes(layout->type));
  write_card(stream, "NAXIS   = %20d", shape->rank);
  for (int axis = 1; axis <= shape->rank; ++axis) {
    write_card(stream, "NAXIS%-3d= %20zu", axis, shape->dims[shape->rank - axis]);
  }
  for (size_t i = 0; is_carried && i < header->n_cards; ++i) {
    const char* const card = header->cards + i * CP_FITS_CARD;
    if (!is_replaced(card, layout)) {
      fwrite(card, CP_FITS_CARD, 1, stream);
    }
  }
  for (size_t i = 0; i < layout->n_keys; ++i) {
    write_key(stream, &layout->keys[i]);
  }
  write_card(stream, "END");
  fprintf(stream, "%*s", (int)(CP_FITS_BLOCK - ftell(stream) % CP_FITS_BLOCK) % CP_FITS_BLOCK, "");
}
