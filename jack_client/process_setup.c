// What the process callback needs made beforehand. None of this is real-time safe.
#include "jack_client/process.h"

enum {
  MAX_ORDERS = 64,
  MAX_QUEUED_MIDI = 8192,
};

bool cp_process_init(CpProcess* process) {
  bool has_memory = cp_ring_init(&process->orders, sizeof(CpIncident), MAX_ORDERS);
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    has_memory &= cp_ring_init(&process->outlets[i].queue, sizeof(CpMidiMessage), MAX_QUEUED_MIDI);
  }
  return has_memory;
}

void cp_process_clear(CpProcess* process) {
  cp_converter_clear(&process->timeline.converter);
  cp_ring_clear(&process->orders);
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    cp_ring_clear(&process->outlets[i].queue);
  }
}
