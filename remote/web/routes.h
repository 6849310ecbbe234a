// The stand's answer to each request.
#ifndef COLLAPARTE_REMOTE_WEB_ROUTES_H
#define COLLAPARTE_REMOTE_WEB_ROUTES_H

#include "remote/commands.h"
#include "remote/web/access.h"
#include "remote/web/engravings.h"

/// Set `handler`, `access` and `report`, and the rest to zero.
typedef struct {
  CpCommandHandler handler;
  CpAccess access;
  int report; ///< An open file of HTML, or -1
  CpEngravings engravings;
  char* text;     ///< Of the last reply
  CpError answer; ///< To the last command
} CpRoutes;

CpHttpHandler cp_routes_answer;

void cp_routes_clear(CpRoutes* routes);

#endif
