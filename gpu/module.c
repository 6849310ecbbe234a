#include "gpu/module.h"

#include "base/error.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static void* library;
static const CpModule* module;
static CpError why_not;

// The module lies beside the file that this code was loaded from.
static void load(void) {
  Dl_info self;
  char own_path[PATH_MAX];
  char path[PATH_MAX];
  if (!dladdr(&once, &self) || !realpath(self.dli_fname, own_path)) {
    cp_explain(&why_not, "the library cannot find its own folder");
    return;
  }
  snprintf(path, sizeof path, "%s/libcollaparte-cuda.so", dirname(own_path));
  if (access(path, F_OK)) {
    cp_explain(&why_not, "there is no CUDA back end; build with nvcc or, with the Debian "
                         "package, install collaparte-cuda");
    return;
  }
  library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  module = library ? dlsym(library, "cp_cuda_module") : NULL;
  if (!module) {
    cp_explain(&why_not, "the CUDA back end cannot be loaded: %s", dlerror());
  }
}

int cp_gpu_count(CpError* why) {
  pthread_once(&once, load);
  if (!module) {
    cp_explain(why, "%s", why_not.message);
    return 0;
  }
  return module->gpu_count(why);
}

const CpModule* cp_module_for_gpu(int index, CpError* error) {
  CpError why = {""};
  const int count = cp_gpu_count(&why);
  if (count == 0) {
    cp_explain(error, "no GPU can be used: %s", why.message);
    return NULL;
  }
  if (index < 0 || index >= count) {
    cp_explain(error, "there is no GPU %d: the last is GPU %d", index, count - 1);
    return NULL;
  }
  return module;
}

const void* cp_module_find(int index, const char* name, CpError* error) {
  if (!cp_module_for_gpu(index, error)) {
    return NULL;
  }
  const void* const found = dlsym(library, name);
  if (!found) {
    cp_explain(error, "the CUDA back end is of another build: %s", dlerror());
  }
  return found;
}

CpStatus cp_gpu_info(int index, CpGpuInfo* info, CpError* error) {
  return cp_module_for_gpu(index, error) ? module->gpu_info(index, info, error) : CP_ERR_DEVICE;
}
