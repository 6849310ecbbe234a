// The stand's own interface: a report that another thread offers, and an end while a stand listens.
#include "remote/web/stand.h"
#include "tests/support/engine.h"
#include "tests/support/testing.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static FILE* request(const CpStand* stand, const char* path) {
  const char* const address = cp_stand_address(stand);
  const long port = strtol(strrchr(address, ':') + 1, NULL, 10);
  const struct sockaddr_in server = {AF_INET, htons((uint16_t)port),
                                     .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  assert_int_equal(connect(client, (const struct sockaddr*)&server, sizeof server), 0);
  dprintf(client, "GET %s%s HTTP/1.0\r\n\r\n", path, strchr(address, '?'));
  return fdopen(client, "r");
}

static void expect_line(FILE* reply, const char* text) {
  char line[1024] = "";
  while (!strstr(line, text)) {
    assert_non_null(fgets(line, sizeof line, reply));
  }
}

static void offer(CpStand* stand, const char* html) {
  const int file = memfd_create("report", MFD_CLOEXEC);
  dprintf(file, "%s", html);
  cp_stand_offer_report(stand, file);
}

static void the_latest_report_is_announced_and_served(void** state) {
  (void)state;
  CpScore* score = NULL;
  CpStand* stand = NULL;
  assert_int_equal(cp_score_load(CP_SOURCE_DIR "/examples/minuet.mid", &score, NULL), CP_OK);
  const CpRepertoire repertoire = {(const CpScore**)&score, .count = 1};
  const CpCommandHandler handler = {
      cp_test_engine(&repertoire, cp_test_options(CP_WORK_OFFLINE, 16000)), &repertoire,
      .only_name = "minuet"};
  assert_int_equal(cp_stand_new("0", &stand, NULL), CP_OK);
  assert_int_equal(cp_stand_start(stand, &handler, 16000, NULL), CP_OK);

  FILE* const events = request(stand, "/events");
  expect_line(events, "\"n_reports\":0");
  offer(stand, "<p>First");
  expect_line(events, "\"n_reports\":1");
  offer(stand, "<p>Second");
  expect_line(events, "\"n_reports\":2");
  FILE* const report = request(stand, "/report");
  expect_line(report, "text/html");
  expect_line(report, "<p>Second");

  offer(stand, "<p>Never seen");
  cp_stand_free(stand);
  fclose(report);
  fclose(events);
  cp_engine_free(handler.engine);
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_latest_report_is_announced_and_served)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
