// An HTTP server with one stream of server-sent events, for one thread. It is the plugin "http".
#ifndef COLLAPARTE_REMOTE_WEB_HTTP_H
#define COLLAPARTE_REMOTE_WEB_HTTP_H

#include <stdbool.h>
#include <stddef.h>

/// What is past one of these is refused at once.
enum {
  CP_HTTP_MAX_HEAD_BYTES = 32 << 10, ///< With what the server keeps beside it
  CP_HTTP_MAX_BODY_BYTES = 1024,
  CP_HTTP_MAX_CONNECTIONS = 768,
  CP_HTTP_MAX_CONNECTIONS_OF_A_HOST = 256,
  CP_HTTP_MAX_STREAMS = 64,
  CP_HTTP_MAX_WAITING = 128,
  CP_HTTP_MAX_IDLE_S = 10,
};

/// The parts of a request that are of use. All are the sender's text, and empty if they are absent.
typedef struct {
  const char *method, *path, *body;
  const char *host, *origin, *fetch_site; ///< Headers
  const char *token, *layout;             ///< From the query
} CpHttpRequest;

typedef enum {
  CP_HTTP_TEXT,   ///< `text`
  CP_HTTP_FILE,   ///< The whole of `file`
  CP_HTTP_EVENTS, ///< The stream
  CP_HTTP_LATER,  ///< The request comes again after retry()
} CpHttpReplyKind;

/// What it refers to need only last until the next request.
typedef struct {
  CpHttpReplyKind kind;
  unsigned status;
  const char* text;
  int file;
  bool is_gzipped;
  const char* type;   ///< NULL for plain text
  const char* policy; ///< The Content-Security-Policy; NULL allows nothing
} CpHttpReply;

typedef CpHttpReply CpHttpHandler(void* context, const CpHttpRequest* request);

typedef struct CpHttp CpHttp;

typedef struct {
  /// Takes over a listening socket, unless it gives NULL.
  CpHttp* (*start)(int listener, CpHttpHandler* handler, void* context);
  void (*stop)(CpHttp* http);
  /// Serves what there is to serve, and waits up to `timeout_ms` if there is nothing.
  void (*run)(CpHttp* http, int timeout_ms);
  /// Sends a line to every stream, and to each that opens later. A slow one skips to the latest.
  void (*publish)(CpHttp* http, const char* line);
  void (*retry)(CpHttp* http);
} CpHttpPlugin;

static inline CpHttpReply cp_http_text(unsigned status, const char* text) {
  return (CpHttpReply){.status = status, .text = text};
}

#endif
