// The microphone, keyboards and speakers that a musician means when they name none.
#ifndef COLLAPARTE_JACK_CLIENT_HARDWARE_H
#define COLLAPARTE_JACK_CLIENT_HARDWARE_H

#include <stdbool.h>
#include <stddef.h>

enum {
  CP_MAX_HARDWARE_PORTS = 8,
  CP_PORT_NAME_BYTES = 512, ///< More than JACK or PipeWire allows
};

typedef struct {
  char names[CP_MAX_HARDWARE_PORTS][CP_PORT_NAME_BYTES];
  size_t count;
} CpPortNames;

typedef struct {
  CpPortNames microphone; ///< None or one
  CpPortNames keyboards;
  CpPortNames speakers; ///< Up to two, the left first
} CpHardware;

/// Returns whether there is a server to ask.
bool cp_hardware_find(CpHardware* hardware);

#endif
