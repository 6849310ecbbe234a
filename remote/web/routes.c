#include "remote/web/routes.h"

#include "base/monotonic.h"
#include "remote/web/files.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char page_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A report has its scripts and sound inside it, and may send nothing anywhere.
static const char report_policy[] =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "media-src data: blob:; connect-src data:; base-uri 'none'; form-action 'none'";

static CpHttpReply send_text(CpRoutes* routes, char* text, const char* type) {
  free(routes->text);
  routes->text = text;
  return text ? (CpHttpReply){CP_HTTP_TEXT, 200, text, .type = type, .policy = page_policy}
              : cp_http_text(500, "out of memory");
}

/// Adds the token to each link to a script or stylesheet, since those need it too.
static char* add_token(const char* text, const char* token) {
  char* result = NULL;
  size_t size = 0;
  FILE* const stream = open_memstream(&result, &size);
  for (const char* rest = text; stream && *rest; ++rest) {
    fputc(*rest, stream);
    const size_t length = strncmp(rest, ".js\"", 4) == 0    ? strlen("js")
                          : strncmp(rest, ".css\"", 5) == 0 ? strlen("css")
                                                            : 0;
    if (length) {
      fprintf(stream, "%.*s?token=%s", (int)length, rest + 1, token);
      rest += length;
    }
  }
  return stream && fclose(stream) == 0 ? result : NULL;
}

static CpHttpReply send_file(CpRoutes* routes, const char* path) {
  for (const CpPageFile* file = cp_page_files; file->path; ++file) {
    if (strcmp(strcmp(path, "/") == 0 ? "/index.html" : path, file->path) == 0) {
      return send_text(routes, add_token(file->text, routes->access.token),
                       strstr(path, ".js")    ? "text/javascript"
                       : strstr(path, ".css") ? "text/css"
                                              : "text/html");
    }
  }
  return cp_http_text(404, "there is no such page");
}

static json_t* describe_piece(const CpScore* score, const char* name) {
  json_t* const parts = json_array();
  for (size_t part = 0; part < score->n_parts && !score->parts[part].is_drums; ++part) {
    json_array_append_new(parts, json_string(score->parts[part].name));
  }
  json_t* const hands = json_array();
  CpStaff* staves = NULL;
  size_t n_staves = 0;
  (void)cp_score_list_staves(score, &staves, &n_staves, NULL);
  for (size_t i = 0; i < n_staves; ++i) {
    json_array_append_new(hands,
                          json_pack("[iis]", staves[i].part + 1, staves[i].staff, staves[i].name));
  }
  free(staves);
  json_t* const shortcuts = json_array();
  for (size_t i = 0; i < score->n_shortcuts; ++i) {
    const CpShortcut* const shortcut = &score->shortcuts[i];
    json_array_append_new(shortcuts,
                          json_pack("[ff]", shortcut->from_quarter, shortcut->to_quarter));
  }
  return json_pack("{so? ss so so so}", "name", json_string(name), "title", score->title, "parts",
                   parts, "staves", hands, "shortcuts", shortcuts);
}

static CpHttpReply send_pieces(CpRoutes* routes) {
  const CpRepertoire* const repertoire = routes->handler.repertoire;
  json_t* const pieces = json_array();
  for (size_t i = 0; i < repertoire->count; ++i) {
    json_array_append_new(pieces, describe_piece(cp_written_score(repertoire, i),
                                                 cp_piece_name(&routes->handler, i)));
  }
  char* const text = json_dumps(pieces, JSON_COMPACT);
  json_decref(pieces);
  return send_text(routes, text, "application/json");
}

static CpHttpReply send_engraving(CpRoutes* routes, const char* text) {
  CpLayout layout;
  const CpScore* const score = cp_layout_parse(text, routes->handler.repertoire, &layout);
  return score ? cp_engravings_get(&routes->engravings, score, layout)
               : cp_http_text(400, "there is no such piece, part or size of page");
}

/// Takes "VERB" or "VERB VALUE".
static CpHttpReply obey(CpRoutes* routes, const char* text) {
  char name[CP_MAX_TEXT_BYTES];
  const size_t length = strcspn(text, " ");
  snprintf(name, sizeof name, "%.*s", (int)length, text);
  const char* const value = text + length + (text[length] == ' ');
  CpVerb verb = 0;
  CpStatus status = cp_verb_find(name, &verb, &routes->answer);
  status = status ? status : cp_handle_command(&routes->handler, verb, value, &routes->answer);
  return cp_http_text(status == CP_OK ? 200 : 400, routes->answer.message);
}

CpHttpReply cp_routes_answer(void* context, const CpHttpRequest* request) {
  CpRoutes* const routes = context;
  const CpHttpReply refusal = cp_access_check(&routes->access, request, cp_now_s());
  if (refusal.status) {
    return refusal;
  }
  const char* const path = request->path;
  const bool is_command = strcmp(path, "/command") == 0;
  if (strcmp(request->method, is_command ? "POST" : "GET") != 0) {
    return cp_http_text(405, "/command takes POST, and all else GET");
  }
  if (is_command) {
    return obey(routes, request->body);
  }
  if (strcmp(path, "/events") == 0) {
    return (CpHttpReply){CP_HTTP_EVENTS, 200, .type = "text/event-stream"};
  }
  if (strcmp(path, "/pieces") == 0) {
    return send_pieces(routes);
  }
  if (strcmp(path, "/engraving") == 0) {
    return send_engraving(routes, request->layout);
  }
  if (strcmp(path, "/report") == 0 && routes->report >= 0) {
    return (CpHttpReply){CP_HTTP_FILE, 200, .file = routes->report, .type = "text/html",
                         .policy = report_policy};
  }
  return send_file(routes, path);
}

void cp_routes_clear(CpRoutes* routes) {
  cp_engravings_clear(&routes->engravings);
  free(routes->text);
  if (routes->report >= 0) {
    close(routes->report);
  }
}
