#include "tests/score/midi_bytes.h"

#include "base/grow.h"
#include "tests/harness.h"

static void add_byte(CpBytes* bytes, unsigned long byte) {
  if (CP_APPEND(bytes->data, bytes->size, (uint8_t)byte, NULL) != CP_OK) {
    CP_FAIL_TEST("%s", "out of memory");
  }
}

static void open_chunk(CpBytes* bytes) {
  for (int i = 0; i < 4; ++i) {
    add_byte(bytes, 0);
  }
  bytes->chunk_start = bytes->size;
}

static void close_chunk(CpBytes* bytes) {
  size_t length = bytes->size - bytes->chunk_start;
  for (size_t at = bytes->chunk_start; length; length >>= 8) {
    bytes->data[--at] = (uint8_t)length;
  }
}

void cp_bytes_add(CpBytes* bytes, const char* format, ...) {
  char spelling[4096];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(spelling, sizeof spelling, format, arguments);
  va_end(arguments);
  assert_in_range(length, 0, sizeof spelling - 1);

  for (char* at = spelling; *at; ++at) {
    if (*at == '{') {
      open_chunk(bytes);
    } else if (*at == '}') {
      close_chunk(bytes);
    } else if (*at == '\'') {
      while (*++at != '\'') {
        add_byte(bytes, (uint8_t)*at);
      }
    } else if (*at != ' ') {
      add_byte(bytes, strtoul(at, NULL, 16));
      ++at;
    }
  }
}

void cp_bytes_add_number(CpBytes* bytes, uint32_t number) {
  for (int shift = 21; shift > 0; shift -= 7) {
    if (number >> shift) {
      add_byte(bytes, 0x80 | (number >> shift));
    }
  }
  add_byte(bytes, number & 0x7F);
}

CpScore* cp_bytes_to_score(CpBytes* bytes) {
  CpScore* score = NULL;
  CpError error;
  const CpStatus status = cp_score_load_bytes(bytes->data, bytes->size, &score, &error);
  free(bytes->data);
  *bytes = (CpBytes){0};
  if (status != CP_OK) {
    CP_FAIL_TEST("refused: %s", error.message);
  }
  return score;
}

CpScore* cp_spelled_score(const char* spelling) {
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, "%s", spelling);
  return cp_bytes_to_score(&bytes);
}
