// Who may use the stand: those who have its token, from its own page, and not too often.
#ifndef COLLAPARTE_REMOTE_WEB_ACCESS_H
#define COLLAPARTE_REMOTE_WEB_ACCESS_H

#include "collaparte/status.h"
#include "remote/web/http.h"

enum {
  CP_TOKEN_LENGTH = 22, ///< Of 6 bits each
  // A second's worth may come at once.
  CP_MAX_REQUESTS_A_SECOND = 1000,
  CP_MAX_COMMANDS_A_SECOND = 30,
};

/// Set all but the token to zero.
typedef struct {
  char token[CP_TOKEN_LENGTH + 1];
  double requests_paid_s, commands_paid_s; ///< Until when each allowance is used up
} CpAccess;

CpStatus cp_access_init(CpAccess* access, CpError* error);

/// The refusal of a request, or else a reply whose status is 0. Those without the token use up no
/// allowance, so a stranger cannot shut the players out.
CpHttpReply cp_access_check(CpAccess* access, const CpHttpRequest* request, double now_s);

#endif
