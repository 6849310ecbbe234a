// OSC destinations, also those that are away. What is sent to them is checked in test_live.c.
#include "remote/osc/address.h"
#include "remote/osc/sockets.h"
#include "tests/jack_client/fixture.h"

#include <arpa/inet.h>

static void takes_names_and_numbers(void** state) {
  (void)state;
  const char* const destinations[] = {"localhost:9000", "127.0.0.1:65535", "[127.0.0.1]:1"};
  CpOscSockets* osc = NULL;
  assert_int_equal(cp_osc_sockets_new(destinations, 3, NULL, &osc, NULL), CP_OK);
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
    assert_int_equal(cp_osc_sockets_new(&destinations[i], 1, NULL, &osc, &error), CP_ERR_ARGUMENT);
    assert_non_null(strstr(error.message, destinations[i]));
  }
}

/// Launches with a second destination: the listener again, by a name that the fault_injector
/// resolves.
static void launch_with_tablet(const char* trouble) {
  cp_fixture_open(48000, 512);
  cp_fixture_preload("fault_injector");
  cp_fixture_trouble(trouble, true);
  char tablet[32];
  snprintf(tablet, sizeof tablet, "tablet.test%s", strchr(cp_rig.listener.osc_destination, ':'));
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--osc", tablet));
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "/collaparte/beat", 2);
  assert_int_equal(cp_log_last(cp_log, "/collaparte/beat")->numbers[1],
                   cp_log_count(cp_log, "/collaparte/beat"));
}

static bool has_a_beat_twice(void) {
  const CpMessage* beat = cp_log_next(cp_log, NULL, "/collaparte/beat");
  for (const CpMessage* next = NULL; (next = cp_log_next(cp_log, beat, beat->name)); beat = next) {
    if (next->numbers[1] == beat->numbers[1]) {
      return true;
    }
  }
  return false;
}

static void a_resolver_that_hangs_delays_neither_start_nor_exit(void** state) {
  (void)state;
  launch_with_tablet("slow-resolver");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "gets nothing until it is found: its name is slow");
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  cp_fixture_trouble("slow-resolver", false);
}

static void a_destination_joins_when_the_network_comes(void** state) {
  (void)state;
  launch_with_tablet("no-network");
  CP_ASSERT_CONTAINS(cp_fixture_said(), "gets nothing until it is found");
  cp_fixture_trouble("no-network", false);
  for (time_t since = 0; !has_a_beat_twice();) {
    cp_rig_idle(&cp_rig, &since, "the second destination");
  }
}

static void an_unknown_name_is_an_error(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  cp_fixture_preload("fault_injector");
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--osc", "tabelt.test:9000"));
  assert_int_equal(cp_rig_end(&cp_rig, 0), 1);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "OSC destination 'tabelt.test:9000': ");
}

static void a_closed_port_costs_nothing_and_is_served_once_it_opens(void** state) {
  (void)state;
  char closed[32];
  close(cp_listen_on_loopback(closed));
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--osc", closed));
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "/collaparte/beat", 2);

  int receiver = -1;
  CpOscAddress address;
  assert_true(cp_osc_address_parse(closed, &address));
  assert_null(cp_osc_address_open(&address, true, &receiver).cause);
  char packet[64] = "";
  for (time_t since = 0; recv(receiver, packet, sizeof packet - 1, 0) < 0;) {
    cp_rig_idle(&cp_rig, &since, "a message at the port");
  }
  close(receiver);
  CP_ASSERT_CONTAINS(packet, "/collaparte/");
  assert_int_equal(cp_log_count(cp_log, "stop"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_names_and_numbers),
      cmocka_unit_test(refuses_a_malformed_destination_by_name),
      CP_FIXTURE_TEST(a_resolver_that_hangs_delays_neither_start_nor_exit),
      CP_FIXTURE_TEST(a_destination_joins_when_the_network_comes),
      CP_FIXTURE_TEST(an_unknown_name_is_an_error),
      CP_FIXTURE_TEST(a_closed_port_costs_nothing_and_is_served_once_it_opens),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}
