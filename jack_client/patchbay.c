#include "jack_client/patchbay.h"

#include "jack_client/graph.h"

#include <stdlib.h>
#include <string.h>

// A client or server that ends drops its connections a moment before its ports. Only a connection
// that is missing for this many looks, with its port still there, was undone on purpose.
enum {
  LOOKS_TO_FORGET = 5
};

struct CpPatch {
  CpPatch* next;
  jack_port_t* const* own;
  bool is_lost;
  bool is_absent; ///< The other port was not there at the last look
  int n_misses;
  char other[];
};

static void forget(CpPatch** link) {
  CpPatch* const patch = *link;
  *link = patch->next;
  free(patch);
}

void cp_patchbay_clear(CpPatchbay* patchbay) {
  while (patchbay->patches) {
    forget(&patchbay->patches);
  }
}

/// With no memory, it is left for the next look.
static void remember(CpPatchbay* patchbay, jack_port_t* const* own, const char* other) {
  CpPatch** link = &patchbay->patches;
  while (*link && ((*link)->own != own || strcmp((*link)->other, other) != 0)) {
    link = &(*link)->next;
  }
  const size_t size = strlen(other) + 1;
  if (!*link && (*link = calloc(1, sizeof **link + size))) {
    (*link)->own = own;
    memcpy((*link)->other, other, size);
  }
}

/// Returns whether it has come back. That shows a look after it is made, when it carries data.
static bool tend(CpPatch* patch, jack_client_t* client) {
  const bool was_lost = patch->is_lost;
  const bool exists = jack_port_by_name(client, patch->other) != NULL;
  const bool is_made = exists && jack_port_connected_to(*patch->own, patch->other);
  patch->is_absent = !exists;
  patch->is_lost = !exists || (was_lost && !is_made);
  patch->n_misses = is_made || patch->is_lost ? 0 : patch->n_misses + 1;
  if (exists && patch->is_lost) {
    (void)cp_graph_connect(client, *patch->own, patch->other, NULL);
  }
  return was_lost && is_made;
}

bool cp_patchbay_tend(CpPatchbay* patchbay, jack_client_t* client, jack_port_t* const* own) {
  const char** const others = jack_port_get_connections(*own);
  for (size_t i = 0; others && others[i]; ++i) {
    remember(patchbay, own, others[i]);
  }
  jack_free((void*)others);

  bool has_returned = false;
  for (CpPatch** link = &patchbay->patches; *link;) {
    has_returned |= (*link)->own == own && tend(*link, client);
    if ((*link)->n_misses == LOOKS_TO_FORGET) {
      forget(link);
    } else {
      link = &(*link)->next;
    }
  }
  return has_returned;
}

void cp_patchbay_lose_all(CpPatchbay* patchbay) {
  for (CpPatch* patch = patchbay->patches; patch; patch = patch->next) {
    patch->is_lost = true;
  }
}

const char* cp_patchbay_absentee(const CpPatchbay* patchbay) {
  const CpPatch* patch = patchbay->patches;
  while (patch && !patch->is_absent) {
    patch = patch->next;
  }
  return patch ? patch->other : NULL;
}
