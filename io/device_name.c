#include "io/device_name.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

CpDeviceName cp_device_name(CpDevice device) {
  CpDeviceName name = {"the CPU"};
  if (device.kind == CP_DEVICE_GPU) {
    snprintf(name.text, sizeof name.text, "gpu:%d", device.index);
  }
  return name;
}

bool cp_device_parse(const char* text, CpDevice* device) {
  static const char* const names[] = {
      [CP_DEVICE_AUTO] = "auto", [CP_DEVICE_CPU] = "cpu", [CP_DEVICE_GPU] = "gpu"};
  for (CpDeviceKind kind = CP_DEVICE_AUTO; kind <= CP_DEVICE_GPU; ++kind) {
    if (strcasecmp(text, names[kind]) == 0) {
      *device = (CpDevice){.kind = kind};
      return true;
    }
  }
  static const char numbered[] = "gpu:";
  if (strncasecmp(text, numbered, strlen(numbered)) != 0) {
    return false;
  }
  const char* const number = text + strlen(numbered);
  char* end = NULL;
  const long index = strtol(number, &end, 10);
  *device = (CpDevice){CP_DEVICE_GPU, (int)index};
  return end != number && !*end && index >= 0 && index <= INT_MAX;
}
