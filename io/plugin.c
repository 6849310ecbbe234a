#include "io/plugin.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>

const void* cp_plugin_find(const char* name, const char* symbol, CpError* error) {
  char file[NAME_MAX];
  snprintf(file, sizeof file, "libcollaparte-%s.so", name);
  void* const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL); // Found as libcollaparte is
  const void* const found = library ? dlsym(library, symbol) : NULL;
  if (!found) {
    cp_explain(error, "the %s plugin cannot be loaded: %s", name, dlerror());
  }
  return found;
}
