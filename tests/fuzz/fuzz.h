// What the fuzz targets share. Each is a LLVMFuzzerTestOneInput(), which libFuzzer or main.c calls.
// A target ends the program if a parser breaks its contract; the sanitizers see to the rest.
#ifndef COLLAPARTE_TESTS_FUZZ_FUZZ_H
#define COLLAPARTE_TESTS_FUZZ_FUZZ_H

#include "collaparte/status.h"

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size);

/// Aborts, so that libFuzzer keeps the input.
#define CP_EXPECT(condition)                                                                       \
  ((condition) ? (void)0 : (warnx("%s:%d: expected %s", __FILE__, __LINE__, #condition), abort()))

/// Whether a parser took its input. A refusal must have a message, in an error that began empty.
bool cp_fuzz_is_taken(CpStatus status, const CpError* error);

/// How many inputs were taken so far.
size_t cp_fuzz_n_taken(void);

/// Writes a file in a private folder, which the first call makes the working one. Returns `name`.
const char* cp_fuzz_write(const char* name, const void* bytes, size_t size);

#endif
