// The LV2 plugin under jalv, which restores it from a project and lends it a worker.
#include "tests/jack_client/fixture.h"

#include <sys/stat.h>

static void it_accompanies(void** state) {
  (void)state;
  mkdir("project", 0777);
  cp_write_text("project/state.ttl",
                "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
                "@prefix pset: <http://lv2plug.in/ns/ext/presets#> .\n"
                "<> a pset:Preset ; lv2:appliesTo <urn:collaparte:follower> ;\n"
                "lv2:port [ lv2:symbol \"part\" ; pset:value 1.0 ] ;\n"
                "<http://lv2plug.in/ns/ext/state#state> [ <urn:collaparte:follower#score> "
                "<../duet.mid> ] .\n");
  cp_fixture_open(48000, 256);
  snprintf(cp_rig.name, sizeof cp_rig.name, "jalv-%d", getpid());
  cp_rig.command = cp_spawn((const char*[]){"jalv", "-i", "-n", cp_rig.name, "-l", "project", NULL},
                            cp_fixture_prepare);
  char port[64];
  snprintf(port, sizeof port, "%s:clock", cp_rig.name);
  cp_rig_connect(&cp_rig, cp_rig.listener.clock, port);
  snprintf(port, sizeof port, "%s:accompaniment", cp_rig.name);
  cp_rig_connect(&cp_rig, cp_rig.listener.notes, port);
  // The score loads meanwhile, and however long that takes, the waltz comes round again.
  for (int pass = 0; cp_log_count(cp_log, "tick") < CP_WALTZ_TICKS / 2; ++pass) {
    assert_true(pass < 10);
    cp_rig_play(&cp_rig, "waltz.wav", 0);
  }
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_true(cp_log_count(cp_log, "midi") > 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {CP_FIXTURE_TEST(it_accompanies)};
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}
