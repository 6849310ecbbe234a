#include "jack_client/reconnection.h"

#include "jack_client/graph.h"

#include <stdlib.h>
#include <string.h>

// A client or server that ends drops its connections a moment before its ports. Only a connection
// that is missing for this many polls, with its port still there, was undone on purpose.
enum {
  POLLS_TO_FORGET = 5
};

struct CpPatch {
  CpPatch* next;
  jack_port_t* const* own;
  bool is_lost;
  bool is_absent; ///< The other port was not there at the last poll
  int n_misses;
  char other[];
};

static void forget(CpPatch** link) {
  CpPatch* const patch = *link;
  *link = patch->next;
  free(patch);
}

void cp_reconnection_clear(CpReconnection* reconnection) {
  while (reconnection->patches) {
    forget(&reconnection->patches);
  }
}

/// Returns whether it is new. With no memory, it is left for the next poll.
static bool remember(CpReconnection* reconnection, jack_port_t* const* own, const char* other) {
  CpPatch** link = &reconnection->patches;
  while (*link && ((*link)->own != own || strcmp((*link)->other, other) != 0)) {
    link = &(*link)->next;
  }
  const size_t size = strlen(other) + 1;
  if (!*link && (*link = calloc(1, sizeof **link + size))) {
    (*link)->own = own;
    memcpy((*link)->other, other, size);
    return true;
  }
  return false;
}

/// Returns whether it has come back. That shows a poll after it is made, when it carries data.
static bool check(CpPatch* patch, jack_client_t* client) {
  const bool was_lost = patch->is_lost;
  const bool was_cut = was_lost || patch->n_misses > 0;
  const bool exists = jack_port_by_name(client, patch->other) != NULL;
  const bool is_made = exists && jack_port_connected_to(*patch->own, patch->other);
  patch->is_absent = !exists;
  patch->is_lost = !exists || (was_lost && !is_made);
  patch->n_misses = is_made || patch->is_lost ? 0 : patch->n_misses + 1;
  if (exists && patch->is_lost) {
    (void)cp_graph_connect(client, *patch->own, patch->other, NULL);
  }
  return was_cut && is_made;
}

bool cp_reconnection_poll(CpReconnection* reconnection, jack_client_t* client,
                          jack_port_t* const* own) {
  bool is_fresh = false;
  const char** const others = jack_port_get_connections(*own);
  for (size_t i = 0; others && others[i]; ++i) {
    is_fresh |= remember(reconnection, own, others[i]);
  }
  jack_free((void*)others);

  for (CpPatch** link = &reconnection->patches; *link;) {
    is_fresh |= (*link)->own == own && check(*link, client);
    if ((*link)->n_misses == POLLS_TO_FORGET) {
      forget(link);
    } else {
      link = &(*link)->next;
    }
  }
  return is_fresh;
}

void cp_reconnection_lose_all(CpReconnection* reconnection) {
  for (CpPatch* patch = reconnection->patches; patch; patch = patch->next) {
    patch->is_lost = true;
  }
}

const char* cp_reconnection_missing_port(const CpReconnection* reconnection) {
  const CpPatch* patch = reconnection->patches;
  while (patch && !patch->is_absent) {
    patch = patch->next;
  }
  return patch ? patch->other : NULL;
}
