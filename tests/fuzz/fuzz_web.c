// A request to the stand, as libmicrohttpd hands it over: a part to a line. No socket is involved,
// and no engraver is started.
#include "remote/web/routes.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"
#include "tests/support/engine.h"

#include <string.h>

#define TOKEN "0123456789abcdefghijkl"

static void check_layout(const char* text) {
  const CpRepertoire* const repertoire = cp_fuzz_repertoire();
  CpLayout layout;
  const CpScore* const score =
      cp_layout_parse(text, &(CpRepertoire){repertoire->scores, .count = 1}, &layout);
  if (score) {
    CP_EXPECT(score == repertoire->scores[0]);
    CP_EXPECT(layout.part >= CP_ALL_PARTS && layout.part < (int)score->n_parts);
    CP_EXPECT(layout.width >= CP_MIN_PAGE_SIDE && layout.width <= CP_MAX_PAGE_SIDE);
    CP_EXPECT(layout.height >= CP_MIN_PAGE_SIDE && layout.height <= CP_MAX_PAGE_SIDE);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static CpEngine* engine;
  static CpRoutes routes;
  if (!engine) {
    engine = cp_test_engine(cp_fuzz_repertoire(), cp_test_options(CP_WORK_OFFLINE, 16000));
  }
  routes = (CpRoutes){
      {engine, cp_fuzz_repertoire(), .only_name = "score"}, {.token = TOKEN}, .report = -1};

  char* const text = memcpy(cp_allocate(size + 1, 1), bytes, size);
  char* rest = text;
  CpHttpRequest request;
  const char** const parts[] = {&request.token,  &request.method, &request.path,
                                &request.host,   &request.origin, &request.fetch_site,
                                &request.layout, &request.body};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; ++i) {
    *parts[i] = rest ? strsep(&rest, "\n") : "";
  }
  check_layout(request.layout);
  request.layout = "";

  const CpHttpReply reply = cp_routes_answer(&routes, &request);
  CP_EXPECT(reply.status == 403 || strcmp(request.token, TOKEN) == 0);
  CP_EXPECT(reply.kind == CP_HTTP_EVENTS || (reply.kind == CP_HTTP_TEXT && *reply.text));
  cp_fuzz_is_taken(reply.status == 200 ? CP_OK : CP_ERR_FORMAT, &(CpError){"refused"});
  cp_test_process(engine, NULL, 16);
  cp_routes_clear(&routes);
  free(text);
  return 0;
}
