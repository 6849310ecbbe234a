// After the magic come the version, the header's length, and the header, a Python dictionary:
// {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
#include "io/arrays/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  VERSION_AT = 6,
  LENGTH_AT = 8,
  MAX_HEADER = 10000, // As in NumPy
  ALIGNMENT = 64,
};

static CpStatus refuse_header(const CpArraySource* source, CpError* error) {
  return CP_REFUSE(source, error, CP_ERR_FORMAT, "the .npy header is cut short or corrupt");
}

/// Returns "" if the key is missing.
static const char* find_value(const char* header, const char* key) {
  const char* const at = strstr(header, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static CpStatus parse_type(CpArraySource* source, const char* text, CpError* error) {
  if (!*text) {
    return refuse_header(source, error);
  }
  const char* const code = text + strspn(text, "<>|=");
  const size_t length = strcspn(code, "'\"");
  static const char known[] = "b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8";
  if (length != 2 || !isdigit((unsigned char)code[1]) ||
      !memmem(known, sizeof known, code, length)) {
    const char* const what = *code == 'c'   ? "complex numbers"
                             : *code == '[' ? "records"
                             : *code == 'O' ? "Python objects"
                                            : "values of an unusual type";
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "it holds %s; save integers, or real numbers of 16 to 64 bits", what);
  }
  source->stored.kind = *code == 'b' ? CP_UNSIGNED : (CpNumberKind)*code;
  source->stored.size = (size_t)(code[1] - '0');
  source->stored.is_big_endian = *text == '>';
  return CP_OK;
}

static CpStatus parse_shape(CpArraySource* source, const char* text, CpError* error) {
  CpShape* const shape = &source->shape;
  if (*text != '(') {
    return refuse_header(source, error);
  }
  for (text += 1 + strspn(text + 1, " "); isdigit((unsigned char)*text);) {
    if (shape->rank == CP_MAX_RANK) {
      return CP_REFUSE(source, error, CP_ERR_LIMIT, "it has more than %d axes", CP_MAX_RANK);
    }
    char* end = NULL;
    shape->dims[shape->rank++] = strtoull(text, &end, 10);
    text = end + strspn(end, "L, "); // Python 2 wrote 3L
  }
  if (shape->rank == 0) {
    *shape = (CpShape){1, {1}};
  }
  return *text == ')' ? CP_OK : refuse_header(source, error);
}

CpStatus cp_npy_read(CpArraySource* source, CpError* error) {
  uint32_t length = 0;
  if (source->n_bytes < LENGTH_AT + sizeof length) {
    return refuse_header(source, error);
  }
  const int version = (unsigned char)source->bytes[VERSION_AT];
  if (version < 1 || version > 3) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, ".npy version %d is unknown", version);
  }
  const size_t start = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof length);
  memcpy(&length, source->bytes + LENGTH_AT, start - LENGTH_AT);
  if (length > MAX_HEADER || start + length > source->n_bytes) {
    return refuse_header(source, error);
  }
  char header[MAX_HEADER + 1] = "";
  memcpy(header, source->bytes + start, length);

  const char order = *find_value(header, "fortran_order");
  source->stored.is_column_major = order == 'T';
  CpStatus status = order == 'T' || order == 'F'
                        ? parse_type(source, find_value(header, "descr"), error)
                        : refuse_header(source, error);
  if (status == CP_OK) {
    status = parse_shape(source, find_value(header, "shape"), error);
  }
  return status == CP_OK ? cp_source_locate(source, start + length, error) : status;
}

void cp_npy_write_header(FILE* stream, const CpShape* shape, CpElementType type) {
  char text[512];
  int used = sprintf(text, "{'descr': '<f%zu', 'fortran_order': False, 'shape': (",
                     cp_element_bytes(type));
  for (int axis = 0; axis < shape->rank; ++axis) {
    used += sprintf(text + used, "%zu, ", shape->dims[axis]);
  }
  used += sprintf(text + used, ")}");
  const int start = LENGTH_AT + sizeof(uint16_t);
  const int length = roundup(start + used + 1, ALIGNMENT) - start;
  fprintf(stream, CP_NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1,
          text);
}
