// A device's name in the array tools' reports.
#ifndef COLLAPARTE_CLI_ARRAYS_DEVICE_NAME_H
#define COLLAPARTE_CLI_ARRAYS_DEVICE_NAME_H

#include "collaparte/device.h"

#include <stdio.h>

typedef struct {
  char text[16];
} CpDeviceName;

static inline CpDeviceName cp_device_name(CpDevice device) {
  CpDeviceName name = {"the CPU"};
  if (device.kind == CP_DEVICE_GPU) {
    snprintf(name.text, sizeof name.text, "gpu:%d", device.index);
  }
  return name;
}

#endif
