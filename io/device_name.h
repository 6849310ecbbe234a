// A device as users name it.
#ifndef COLLAPARTE_IO_DEVICE_NAME_H
#define COLLAPARTE_IO_DEVICE_NAME_H

#include "collaparte/device.h"

#include <stdbool.h>

typedef struct {
  char text[16];
} CpDeviceName;

/// For reports.
CpDeviceName cp_device_name(CpDevice device);

/// Takes auto, cpu, gpu or gpu:N, in either case.
bool cp_device_parse(const char* text, CpDevice* device);

#endif
