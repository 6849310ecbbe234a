// Filling in a CpError.
#ifndef COLLAPARTE_BASE_ERROR_H
#define COLLAPARTE_BASE_ERROR_H

#include "collaparte/status.h"

#include <stdarg.h>
#include <stdio.h>

/// Writes a message to `error`, if there is one.
__attribute__((format(printf, 2, 3))) static inline void cp_explain(CpError* error,
                                                                    const char* format, ...) {
  if (error) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
  }
}

/// Explains and yields `status`. A macro, so that static analysis sees which status it is.
#define CP_FAIL(error, status, ...) (cp_explain(error, __VA_ARGS__), (status))

#endif
