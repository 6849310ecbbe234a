// Code whose libraries are slow to load lies in plugins, so that only its users wait for them.
#ifndef COLLAPARTE_BASE_PLUGIN_H
#define COLLAPARTE_BASE_PLUGIN_H

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>

/// Loads libcollaparte-NAME.so for good, from the caller's run path, and finds a `symbol` that it
/// marks CP_API; or gives NULL.
static inline const void* cp_plugin_find(const char* name, const char* symbol, CpError* error) {
  char file[NAME_MAX];
  snprintf(file, sizeof file, "libcollaparte-%s.so", name);
  void* const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  const void* const found = library ? dlsym(library, symbol) : NULL;
  if (!found) {
    cp_explain(error, "the %s plugin cannot be loaded: %s", name, dlerror());
  }
  return found;
}

#endif
