#include "tests/fuzz/fuzz.h"

#include "tests/scratch.h"

#include <fcntl.h>

static size_t n_taken;
static void* folder;

bool cp_fuzz_is_taken(CpStatus status, const CpError* error) {
  CP_EXPECT(status == CP_OK || *error->message);
  n_taken += status == CP_OK;
  return status == CP_OK;
}

size_t cp_fuzz_n_taken(void) {
  return n_taken;
}

static void remove_folder(void) {
  cp_scratch_leave(&folder);
}

const char* cp_fuzz_write(const char* name, const void* bytes, size_t size) {
  CP_EXPECT(folder || (cp_scratch_enter(&folder) == 0 && atexit(remove_folder) == 0));
  // Some file systems write out at once a file that was opened with O_TRUNC.
  const int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  CP_EXPECT(write(file, bytes, size) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
  close(file);
  return name;
}
