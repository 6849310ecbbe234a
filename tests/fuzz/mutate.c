#include "tests/fuzz/mutate.h"

#include "tests/harness.h"

#include <ctype.h>
#include <sys/param.h>

enum {
  MAX_CHANGES = 4,
  MAX_COPIED_BYTES = 512,
};

typedef struct {
  size_t start, size;
} Range;

static Range pick_byte(const CpMutant* mutant, CpRandom* random) {
  return (Range){(size_t)cp_random_below(random, (int)mutant->size), 1};
}

/// In a binary file, any few bytes.
static Range pick_line(const CpMutant* mutant, CpRandom* random) {
  const size_t at = pick_byte(mutant, random).start;
  const uint8_t* const before = memrchr(mutant->bytes, '\n', at);
  const uint8_t* const end = memchr(mutant->bytes + at, '\n', mutant->size - at);
  if (!end || memchr(mutant->bytes, '\0', mutant->size)) {
    const size_t size = 1 + (size_t)cp_random_below(random, 8);
    return (Range){at, MIN(size, mutant->size - at)};
  }
  const size_t start = before ? (size_t)(before + 1 - mutant->bytes) : 0;
  return (Range){start, (size_t)(end + 1 - mutant->bytes) - start};
}

static Range pick_number(const CpMutant* mutant, CpRandom* random) {
  Range range = {pick_byte(mutant, random).start, 0};
  while (range.start < mutant->size && !isdigit(mutant->bytes[range.start])) {
    ++range.start;
  }
  while (range.start + range.size < mutant->size &&
         isdigit(mutant->bytes[range.start + range.size])) {
    ++range.size;
  }
  return range;
}

static void replace(CpMutant* mutant, Range range, const void* bytes, size_t size) {
  uint8_t copy[MAX_COPIED_BYTES];
  if (size <= sizeof copy && mutant->size - range.size + size <= mutant->room) {
    uint8_t* const at = mutant->bytes + range.start;
    memcpy(copy, bytes, size);
    memmove(at + size, at + range.size, mutant->size - range.start - range.size);
    memcpy(at, copy, size);
    mutant->size += size - range.size;
  }
}

static void change(CpMutant* mutant, CpRandom* random) {
  static const char* const numbers[] = {
      "0",     "1",     "2",     "3",     "-1",         "33",          "127",
      "128",   "256",   "1024",  "65536", "2147483647", "-2147483648", "18446744073709551615",
      "0.001", "1e-30", "1e308", "nan",   "inf",        "9999",        ""};
  static const uint8_t edges[] = {0, 1, 2, 0x7F, 0x80, 0xFF, '"', ' ', '\n'};
  const char* const number = numbers[cp_random_below(random, CP_COUNT(numbers))];
  const uint8_t edge = edges[cp_random_below(random, CP_COUNT(edges))];
  const uint8_t any = (uint8_t)cp_random_below(random, UINT8_MAX + 1);
  const Range line = pick_line(mutant, random);
  const Range other = pick_line(mutant, random);
  switch (cp_random_below(random, 8)) {
  case 0:
    replace(mutant, pick_byte(mutant, random), &any, 1);
    break;
  case 1:
    replace(mutant, pick_byte(mutant, random), &edge, 1);
    break;
  case 2:
    replace(mutant, line, "", 0);
    break;
  case 3:
    replace(mutant, (Range){other.start, 0}, mutant->bytes + line.start, line.size);
    break;
  case 4:
    replace(mutant, other, mutant->bytes + line.start, line.size);
    break;
  default:
    replace(mutant, pick_number(mutant, random), number, strlen(number));
  }
}

void cp_mutate(CpMutant* mutant, CpRandom* random) {
  for (int n = 1 + cp_random_below(random, MAX_CHANGES); n > 0 && mutant->size > 0; --n) {
    change(mutant, random);
  }
}
