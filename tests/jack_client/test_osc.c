// OSC destinations. What is sent to them is checked in test_live.c.
#include "io/osc_sockets.h"
#include "tests/support/testing.h"

#include <string.h>

static void takes_names_and_numbers(void** state) {
  (void)state;
  const char* const destinations[] = {"localhost:9000", "127.0.0.1:65535", "[127.0.0.1]:1"};
  CpOscSockets* osc = NULL;
  assert_int_equal(cp_osc_sockets_new(destinations, 3, &osc, NULL), CP_OK);
  cp_osc_sockets_free(osc);
}

static void refuses_a_malformed_destination_by_name(void** state) {
  (void)state;
  const char* const destinations[] = {
      "9000",          "localhost",    "localhost:", ":9000",     "localhost:0",
      "localhost:osc", "localhost:-1", "::1:9000",   "[::1]9000", "localhost:65536",
  };
  for (size_t i = 0; i < sizeof destinations / sizeof *destinations; ++i) {
    CpOscSockets* osc = NULL;
    CpError error;
    assert_int_equal(cp_osc_sockets_new(&destinations[i], 1, &osc, &error), CP_ERR_ARGUMENT);
    assert_non_null(strstr(error.message, destinations[i]));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_names_and_numbers),
      cmocka_unit_test(refuses_a_malformed_destination_by_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
