// For libraries that are preloaded to stand between a program and a function.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_PRELOAD_NEXT_H
#define COLLAPARTE_TESTS_JACK_CLIENT_PRELOAD_NEXT_H

#include "collaparte/status.h"

#include <dlfcn.h>

/// The function that this library hides, with the type of `model`.
#define CP_NEXT_AS(model, name)                                                                    \
  ({                                                                                               \
    static void* _Atomic next;                                                                     \
    if (!next) {                                                                                   \
      next = dlsym(RTLD_NEXT, name);                                                               \
    }                                                                                              \
    (__typeof__(&(model)))(void*)next;                                                             \
  })

#define CP_NEXT(function) CP_NEXT_AS(function, #function)

#endif
