// cmocka, with the headers that it needs before it, and a check of real numbers.
#ifndef COLLAPARTE_TESTS_SUPPORT_TESTING_H
#define COLLAPARTE_TESTS_SUPPORT_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define CP_ASSERT_NEAR(value, expected, tolerance)                                                 \
  cp_assert_near((double)(value), (double)(expected), (double)(tolerance), #value, __FILE__,       \
                 __LINE__)

static inline void cp_assert_near(double value, double expected, double tolerance, const char* name,
                                  const char* file, int line) {
  if (!(fabs(value - expected) <= tolerance)) {
    fail_msg("%s:%d: %s is %g, not within %g of %g", file, line, name, value, tolerance, expected);
  }
}

#endif
