// libmicrohttpd loads GnuTLS, which is slow.
#include "collaparte/status.h"
#include "remote/web/http.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>

enum {
  MAX_EVENT_BYTES = 2048,
  STREAM_BUFFER_BYTES = 4096, // Small, so that a stand that stalled has few stale events to read
};

typedef struct MHD_Connection Connection;
typedef struct MHD_Response Response;

/// A request, until its reply has been sent.
typedef struct Exchange {
  LIST_ENTRY(Exchange) link; ///< While its connection is suspended
  CpHttp* http;
  Connection* connection;
  char body[CP_HTTP_MAX_BODY_BYTES + 1];
  size_t body_size;
  bool is_stream;
  uint64_t n_published; ///< When `event` was copied
  char event[MAX_EVENT_BYTES];
  size_t n_sent;
} Exchange;

typedef LIST_HEAD(Exchanges, Exchange) Exchanges;

struct CpHttp {
  struct MHD_Daemon* daemon;
  CpHttpHandler* handler;
  void* context;
  Exchanges idle_streams, waiting;
  size_t n_streams, n_waiting;
  uint64_t n_published;
  char event[MAX_EVENT_BYTES];
};

static void suspend(Exchanges* list, Exchange* exchange) {
  LIST_INSERT_HEAD(list, exchange, link);
  MHD_suspend_connection(exchange->connection);
}

static void resume_all(Exchanges* list) {
  for (Exchange* exchange = LIST_FIRST(list); exchange; exchange = LIST_NEXT(exchange, link)) {
    MHD_resume_connection(exchange->connection);
  }
  LIST_INIT(list);
}

static ssize_t read_events(void* data, uint64_t position, char* bytes, size_t room) {
  (void)position;
  Exchange* const stream = data;
  CpHttp* const http = stream->http;
  if (!stream->event[stream->n_sent] && stream->n_published != http->n_published) {
    memcpy(stream->event, http->event, sizeof stream->event);
    stream->n_published = http->n_published;
    stream->n_sent = 0;
  }
  const size_t size = strnlen(stream->event + stream->n_sent, room);
  memcpy(bytes, stream->event + stream->n_sent, size);
  stream->n_sent += size;
  if (!size) {
    suspend(&http->idle_streams, stream);
  }
  return (ssize_t)size;
}

static Response* open_stream(Exchange* exchange) {
  const int socket =
      MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){STREAM_BUFFER_BYTES}, sizeof(int));
  exchange->is_stream = true;
  exchange->http->n_streams += 1;
  return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, MAX_EVENT_BYTES, read_events, exchange,
                                           NULL);
}

static Response* open_file(int file) {
  struct stat entry;
  const int copy = fstat(file, &entry) ? -1 : fcntl(file, F_DUPFD_CLOEXEC, 0);
  return copy < 0 ? NULL : MHD_create_response_from_fd64((uint64_t)entry.st_size, copy);
}

static enum MHD_Result send_reply(Exchange* exchange, CpHttpReply reply) {
  Response* const response =
      reply.kind == CP_HTTP_EVENTS ? open_stream(exchange)
      : reply.kind == CP_HTTP_FILE
          ? open_file(reply.file)
          : MHD_create_response_from_buffer(strlen(reply.text), (char*)reply.text,
                                            MHD_RESPMEM_MUST_COPY);
  if (!response) {
    return MHD_NO;
  }
  const char* const headers[][2] = {
      {"Content-Type", reply.type ? reply.type : "text/plain; charset=utf-8"},
      {"Content-Security-Policy", reply.policy ? reply.policy : "default-src 'none'"},
      {"Cache-Control", "no-store"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"X-Frame-Options", "DENY"},
  };
  for (size_t i = 0; i < sizeof headers / sizeof *headers; ++i) {
    MHD_add_response_header(response, headers[i][0], headers[i][1]);
  }
  if (reply.is_gzipped) {
    MHD_add_response_header(response, "Content-Encoding", "gzip");
  }
  const enum MHD_Result result = MHD_queue_response(exchange->connection, reply.status, response);
  MHD_destroy_response(response);
  return result;
}

static const char* value_of(Connection* connection, enum MHD_ValueKind kind, const char* name) {
  const char* const value = MHD_lookup_connection_value(connection, kind, name);
  return value ? value : "";
}

static enum MHD_Result answer(Exchange* exchange, const char* method, const char* path) {
  CpHttp* const http = exchange->http;
  Connection* const connection = exchange->connection;
  const CpHttpRequest request = {
      .method = method,
      .path = path,
      .body = exchange->body,
      .host = value_of(connection, MHD_HEADER_KIND, "Host"),
      .origin = value_of(connection, MHD_HEADER_KIND, "Origin"),
      .fetch_site = value_of(connection, MHD_HEADER_KIND, "Sec-Fetch-Site"),
      .token = value_of(connection, MHD_GET_ARGUMENT_KIND, "token"),
      .layout = value_of(connection, MHD_GET_ARGUMENT_KIND, "layout"),
  };
  const CpHttpReply reply = http->handler(http->context, &request);
  if ((reply.kind == CP_HTTP_EVENTS && http->n_streams == CP_HTTP_MAX_STREAMS) ||
      (reply.kind == CP_HTTP_LATER && http->n_waiting == CP_HTTP_MAX_WAITING)) {
    return send_reply(exchange, cp_http_text(503, "too many stands are open"));
  }
  if (reply.kind != CP_HTTP_LATER) {
    return send_reply(exchange, reply);
  }
  http->n_waiting += 1;
  suspend(&http->waiting, exchange);
  return MHD_YES;
}

/// Refuses a body that is too long before any of it is read.
static enum MHD_Result check_length(Exchange* exchange) {
  if (*value_of(exchange->connection, MHD_HEADER_KIND, "Transfer-Encoding")) {
    return send_reply(exchange, cp_http_text(411, "the request must state its length"));
  }
  const char* const length = value_of(exchange->connection, MHD_HEADER_KIND, "Content-Length");
  return strtoull(length, NULL, 10) > CP_HTTP_MAX_BODY_BYTES
             ? send_reply(exchange, cp_http_text(413, "the request is too long"))
             : MHD_YES;
}

/// Called for the head, for each piece of the body, and then until there is a reply.
static enum MHD_Result on_request(void* http, Connection* connection, const char* path,
                                  const char* method, const char* version, const char* piece,
                                  size_t* size, void** state) {
  (void)version;
  Exchange* exchange = *state;
  if (!exchange) {
    *state = exchange = calloc(1, sizeof *exchange);
    if (!exchange) {
      return MHD_NO;
    }
    exchange->http = http;
    exchange->connection = connection;
    return check_length(exchange);
  }
  if (!*size) {
    return answer(exchange, method, path);
  }
  if (*size > CP_HTTP_MAX_BODY_BYTES - exchange->body_size) {
    return MHD_NO;
  }
  memcpy(exchange->body + exchange->body_size, piece, *size);
  exchange->body_size += *size;
  *size = 0;
  return MHD_YES;
}

static void on_end(void* data, Connection* connection, void** state,
                   enum MHD_RequestTerminationCode cause) {
  (void)connection, (void)cause;
  CpHttp* const http = data;
  Exchange* const exchange = *state;
  http->n_streams -= exchange && exchange->is_stream;
  free(exchange);
  *state = NULL;
}

static CpHttp* start(int listener, CpHttpHandler* handler, void* context) {
  CpHttp* const http = calloc(1, sizeof *http);
  if (!http) {
    return NULL;
  }
  http->handler = handler;
  http->context = context;
  struct MHD_OptionItem options[] = {
      {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CP_HTTP_MAX_HEAD_BYTES, NULL},
      {MHD_OPTION_CONNECTION_LIMIT, CP_HTTP_MAX_CONNECTIONS, NULL},
      {MHD_OPTION_PER_IP_CONNECTION_LIMIT, CP_HTTP_MAX_CONNECTIONS_OF_A_HOST, NULL},
      {MHD_OPTION_CONNECTION_TIMEOUT, CP_HTTP_MAX_IDLE_S, NULL},
      {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
      {MHD_OPTION_END, 0, NULL},
  };
  http->daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
                                  on_request, http, MHD_OPTION_ARRAY, options,
                                  MHD_OPTION_NOTIFY_COMPLETED, on_end, http, MHD_OPTION_END);
  if (!http->daemon) {
    free(http);
    return NULL;
  }
  return http;
}

static void retry(CpHttp* http) {
  resume_all(&http->waiting);
  http->n_waiting = 0;
}

static void stop(CpHttp* http) {
  resume_all(&http->idle_streams); // It cannot close what is suspended
  retry(http);
  MHD_stop_daemon(http->daemon);
  free(http);
}

static void run(CpHttp* http, int timeout_ms) {
  MHD_run_wait(http->daemon, timeout_ms);
}

static void publish(CpHttp* http, const char* line) {
  snprintf(http->event, sizeof http->event, "data: %s\n\n", line);
  http->n_published += 1;
  resume_all(&http->idle_streams);
}

CP_API const CpHttpPlugin cp_http_plugin = {start, stop, run, publish, retry};
