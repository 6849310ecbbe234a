#include "io/arrays/haar_file.h"

#include "base/encoding.h"
#include "collaparte/cores.h"
#include "io/text_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  MAX_FIRST_LINE = 256,
  MAX_NUMBER = 400, // Characters: enough for any double, printed in full
  MAX_QUOTED = 30,
  N_PIECES = 64,          // Of a text, to parse side by side
  MIN_PARALLEL = 1 << 18, // Bytes
};

typedef struct {
  char magic[8];
  int32_t width, height;
} BinaryHeader;

CpStatus cp_haar_binary_read(CpArraySource* source, CpError* error) {
  BinaryHeader header = {0};
  memcpy(&header, source->bytes, MIN(sizeof header, source->n_bytes));
  if (source->n_bytes < sizeof header || header.width < 0 || header.height < 0) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "the header is cut short or corrupt");
  }
  source->shape = (CpShape){2, {(size_t)header.height, (size_t)header.width}};
  source->stored = cp_stored_floats(NULL, CP_FLOAT32);
  return cp_source_locate(source, sizeof header, error);
}

void cp_haar_binary_write_header(FILE* stream, size_t height, size_t width) {
  const BinaryHeader header = {CP_HAAR_MAGIC " \n", (int32_t)width, (int32_t)height};
  fwrite(&header, sizeof header, 1, stream);
}

/// Returns the length of the first line, or 0 if it is not one.
static size_t parse_first_line(const CpArraySource* source, CpShape* shape) {
  char line[MAX_FIRST_LINE] = "";
  memcpy(line, source->bytes, MIN(sizeof line - 1, source->n_bytes));
  char width[MAX_FIRST_LINE] = "";
  char height[MAX_FIRST_LINE] = "";
  int length = 0;
  const size_t start = cp_utf8_mark_bytes(line, sizeof line);
  sscanf(line + start, " %255[0-9] cols %255[0-9] rows%n", width, height, &length);
  *shape = (CpShape){2, {strtoull(height, NULL, 10), strtoull(width, NULL, 10)}};
  return length ? start + (size_t)length : 0;
}

bool cp_haar_text_is_there(const CpArraySource* source) {
  CpShape shape;
  return parse_first_line(source, &shape) > 0;
}

/// Skips white space, or else all but that.
static const char* skip(const char* at, const char* end, bool spaces) {
  while (at < end && (isspace((unsigned char)*at) != 0) == spaces) {
    ++at;
  }
  return at;
}

/// A stretch of whole words.
typedef struct {
  const char* start;
  const char* end;
  size_t count;
  const char* bad_word; ///< The first that is not a number
  double* values;
} Piece;

static bool parse_number(const char* word, size_t length, double* value) {
  char text[MAX_NUMBER + 1];
  char* end = NULL;
  *(char*)mempcpy(text, word, MIN(length, (size_t)MAX_NUMBER)) = '\0';
  *value = strtod(text, &end);
  return (size_t)(end - text) == length;
}

/// With no `values`, only counts the words.
static void parse_piece(Piece* piece) {
  double* const values = piece->values;
  size_t count = 0;
  for (const char* at = piece->start; (at = skip(at, piece->end, true)) < piece->end; ++count) {
    const char* const word = at;
    at = skip(at, piece->end, false);
    if (values && !parse_number(word, (size_t)(at - word), &values[count])) {
      piece->bad_word = word;
      return;
    }
  }
  piece->count = count;
}

static void parse_pieces(void* pieces, CpPiece own) {
  for (size_t i = own.first; i < own.end; ++i) {
    parse_piece((Piece*)pieces + i);
  }
}

static CpStatus refuse_word(const CpArraySource* source, const Piece* piece, CpError* error) {
  const char* const word = piece->bad_word;
  size_t line = 1;
  for (const char* at = source->bytes; at < word; ++at) {
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  }
  return CP_REFUSE(source, error, CP_ERR_FORMAT,
                   "line %zu: '%.*s' is not a number; write numbers such as -1234.5, with white "
                   "space between them",
                   line, (int)MIN(skip(word, piece->end, false) - word, MAX_QUOTED), word);
}

/// Makes `decoded` all the numbers from `start` on, however many they are.
static CpStatus parse_numbers(CpArraySource* source, size_t start, size_t* count, CpError* error) {
  const char* const end = source->bytes + source->n_bytes;
  const size_t piece_bytes = source->n_bytes / N_PIECES + 1;
  Piece pieces[N_PIECES];
  for (size_t i = 0; i < N_PIECES; ++i) {
    const char* const at = i ? pieces[i - 1].end : source->bytes + start;
    pieces[i] =
        (Piece){at, skip(at + MIN(piece_bytes, (size_t)(end - at)), end, false), .count = 0};
  }
  const size_t grain = source->n_bytes < MIN_PARALLEL ? N_PIECES : 1;
  cp_share_work(N_PIECES, grain, parse_pieces, pieces);
  for (size_t i = 0; i < N_PIECES; ++i) {
    *count += pieces[i].count;
  }
  source->shape = (CpShape){1, {*count}};
  const CpStatus status = cp_source_make_room(source, CP_FLOAT64, error);
  if (status != CP_OK) {
    return status;
  }
  for (size_t i = 0; i < N_PIECES; ++i) {
    pieces[i].values = i ? pieces[i - 1].values + pieces[i - 1].count : source->decoded;
  }
  cp_share_work(N_PIECES, grain, parse_pieces, pieces);
  for (size_t i = 0; i < N_PIECES; ++i) {
    if (pieces[i].bad_word) {
      return refuse_word(source, &pieces[i], error);
    }
  }
  return CP_OK;
}

static CpStatus parse_text(CpArraySource* source, CpError* error) {
  CpShape shape;
  const size_t start = parse_first_line(source, &shape);
  if (!start) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "text must start with a line such as '640 cols 480 rows'");
  }
  size_t count = 0;
  const CpStatus status = parse_numbers(source, start, &count, error);
  source->shape = shape;
  if (status == CP_OK && (double)shape.dims[0] * (double)shape.dims[1] != (double)count) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT,
                     "its first line promises %zu rows of %zu numbers, but %zu numbers follow",
                     shape.dims[0], shape.dims[1], count);
  }
  return status;
}

CpStatus cp_haar_text_read(CpArraySource* source, CpError* error) {
  const CpArraySource mapped = *source;
  if (!cp_has_utf16_mark(mapped.bytes, mapped.n_bytes)) {
    return parse_text(source, error);
  }
  CpTextFile decoded; // From UTF-16
  CpStatus status = cp_text_file_read(mapped.path, mapped.n_bytes, &decoded, error);
  if (status == CP_OK) {
    source->bytes = decoded.rest, source->n_bytes = strlen(decoded.rest);
    status = parse_text(source, error);
    source->bytes = mapped.bytes, source->n_bytes = mapped.n_bytes;
  }
  cp_text_file_clear(&decoded);
  return status;
}

void cp_haar_text_write(FILE* stream, size_t height, size_t width, const float* values) {
  fprintf(stream, "%zu cols %zu rows\n", width, height);
  for (size_t i = 0; i < height * width && !ferror(stream); ++i) {
    fprintf(stream, "%.9g%c", values[i], (i + 1) % width ? ' ' : '\n'); // No digit is lost
  }
}
