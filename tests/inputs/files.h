// Inputs that several of these tests write.
#ifndef COLLAPARTE_TESTS_INPUTS_FILES_H
#define COLLAPARTE_TESTS_INPUTS_FILES_H

#include "tests/cli/run.h"
#include "tests/score/midi_bytes.h"
#include "tests/scratch.h"

/// A mono WAV at 16 kHz, with so many bytes stated and so many there.
static inline void cp_write_wav(const char* path, uint32_t n_stated, uint32_t n_bytes) {
  const struct {
    char riff[4];
    uint32_t riff_bytes;
    char wave[8];
    uint32_t format[5];
    char data[4];
    uint32_t data_bytes;
  } header = {"RIFF", 36 + n_stated, "WAVEfmt ", {16, 0x10001, 16000, 32000, 0x100002},
              "data", n_stated};
  cp_scratch_write(path, &header, sizeof header);
  assert_int_equal(truncate(path, (off_t)sizeof header + n_bytes), 0);
}

/// See tests/score/midi_bytes.h.
static inline void cp_write_spelled(const char* path, const char* spelling) {
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, "%s", spelling);
  cp_scratch_write(path, bytes.data, bytes.size);
  free(bytes.data);
}

/// As cmocka's set-up: a folder with tune.mid and a moment of silence, take.wav.
static inline int cp_enter_with_take(void** state) {
  const int result = cp_scratch_enter(state);
  cp_write_spelled("tune.mid", ONE_TRACK(TWO_NOTES));
  cp_write_wav("take.wav", 3200, 3200);
  return result;
}

#endif
