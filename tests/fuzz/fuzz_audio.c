// Recordings, whose headers are checked against the file's size before a library decodes them.
#include "io/audio/audio_file.h"
#include "tests/fuzz/fuzz.h"

enum {
  MAX_FRAMES = 1 << 14
};

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const char* const path = cp_fuzz_write("input.wav", bytes, size);
  CpAudioFile* file = NULL;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_audio_file_open(path, 0, &file, &error), &error)) {
    static float samples[MAX_FRAMES];
    size_t n_read = 0;
    const CpStatus status = cp_audio_file_read(file, samples, MAX_FRAMES, &n_read, &error);
    CP_EXPECT(cp_audio_file_rate(file) > 0 && n_read <= MAX_FRAMES);
    CP_EXPECT(status == CP_OK || *error.message);
  }
  cp_audio_file_free(file);
  return 0;
}
