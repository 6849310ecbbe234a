#include "io/arrays/checks.h"

#include "base/error.h"

CpStatus cp_check_window_parameter(CpWindow window, bool has_parameter, const char* name,
                                   CpError* error) {
  const bool needs_parameter = window == CP_WINDOW_KAISER || window == CP_WINDOW_GAUSSIAN;
  if (window == CP_WINDOW_TUKEY || has_parameter == needs_parameter) {
    return CP_OK;
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT, "this window %s %s",
                 needs_parameter ? "needs a" : "takes no", name);
}

CpStatus cp_check_clean_end(const CpCleanResult* result, CpError* error) {
  if (result->end == CP_CLEAN_DIVERGED) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "CLEAN diverged after %d iterations; check that the image comes first and its "
                   "own PSF second, or lower the gain",
                   result->iterations);
  }
  return result->end == CP_CLEAN_NO_ROOM
             ? CP_FAIL(error, CP_ERR_FORMAT, "the mask and blanks leave no room for a component")
             : CP_OK;
}
