// Filling in a CpError.
#ifndef COLLAPARTE_BASE_ERROR_H
#define COLLAPARTE_BASE_ERROR_H

#include "collaparte/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

#define CP_OUT_OF_MEMORY(error) CP_FAIL(error, (CpStatus)CP_ERR_MEMORY, "out of memory")

/// Adds to the end of a message, as far as there is room.
__attribute__((format(printf, 2, 3))) static inline void cp_explain_more(CpError* error,
                                                                         const char* format, ...) {
  if (error) {
    const size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
  }
}

#endif
