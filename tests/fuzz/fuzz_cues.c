#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"

#include <lo/lo.h>

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  const CpRepertoire* const repertoire = cp_fuzz_repertoire();
  const char* const path = cp_fuzz_write("input", bytes, size);
  CpCueSheet sheet;
  CpError error = {""};
  if (cp_fuzz_is_taken(cp_cue_sheet_load(path, repertoire, &sheet, &error), &error)) {
    for (CpOscPacket* packet = sheet.packets; packet; packet = packet->next) {
      lo_message message = lo_message_deserialise(packet->bytes, packet->size, NULL);
      CP_EXPECT(message && packet->bytes[0] == '/');
      lo_message_free(message);
    }
    cp_fuzz_conduct(repertoire->scores[0], &sheet, &(CpJournal){0});
  }
  cp_cue_sheet_clear(&sheet);
  return 0;
}
