#include "remote/web/access.h"

#include "base/error.h"

#include <math.h>
#include <unistd.h>

CpStatus cp_access_init(CpAccess* access, CpError* error) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  unsigned char bytes[CP_TOKEN_LENGTH];
  *access = (CpAccess){0};
  if (getentropy(bytes, sizeof bytes)) {
    return CP_FAIL(error, CP_ERR_IO, "cannot make a token for the stand: %m");
  }
  for (size_t i = 0; i < sizeof bytes; ++i) {
    access->token[i] = letters[bytes[i] % (sizeof letters - 1)];
  }
  return CP_OK;
}

/// It takes as long however much of a guess is right.
static bool has_token(const CpAccess* access, const char* guess) {
  if (strlen(guess) != CP_TOKEN_LENGTH) {
    return false;
  }
  volatile int difference = 0;
  for (size_t i = 0; i < CP_TOKEN_LENGTH; ++i) {
    difference |= guess[i] ^ access->token[i];
  }
  return !difference;
}

/// Browsers say which site's page a request comes from. A link to the stand may be anywhere.
static bool is_from_another_site(const CpHttpRequest* request) {
  const char* const separator = strstr(request->origin, "://");
  if (*request->origin && (!separator || strcmp(separator + strlen("://"), request->host) != 0)) {
    return true;
  }
  const bool is_foreign = strcmp(request->fetch_site, "cross-site") == 0 ||
                          strcmp(request->fetch_site, "same-site") == 0;
  return is_foreign && strcmp(request->path, "/") != 0;
}

static bool pay(double* paid_s, int n_a_second, double now_s) {
  const double until_s = fmax(*paid_s, now_s) + 1.0 / n_a_second;
  const bool is_allowed = until_s <= now_s + 1;
  *paid_s = is_allowed ? until_s : *paid_s;
  return is_allowed;
}

CpHttpReply cp_access_check(CpAccess* access, const CpHttpRequest* request, double now_s) {
  if (!has_token(access, request->token)) {
    return cp_http_text(403, "Open the whole address that Collaparte printed when it started.");
  }
  if (is_from_another_site(request)) {
    return cp_http_text(403, "another site's page may not use the stand");
  }
  const bool is_allowed = strcmp(request->method, "POST") == 0
                              ? pay(&access->commands_paid_s, CP_MAX_COMMANDS_A_SECOND, now_s)
                              : pay(&access->requests_paid_s, CP_MAX_REQUESTS_A_SECOND, now_s);
  return is_allowed ? (CpHttpReply){0} : cp_http_text(429, "too many requests; wait a second");
}
