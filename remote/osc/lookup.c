#include "remote/osc/lookup.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct CpOscLookup {
  CpOscAddress address;
  atomic_int n_owners; ///< The caller and the thread; the last one frees it
  atomic_int descriptor;
  atomic_bool has_failed; ///< Set after `fault`
  CpOscFault fault;
};

static void* look_up(void* data) {
  CpOscLookup* const lookup = data;
  while (lookup->n_owners > 1) {
    int descriptor = -1;
    const CpOscFault fault = cp_osc_address_open(&lookup->address, false, &descriptor);
    if (!fault.cause) {
      lookup->descriptor = descriptor;
      break;
    }
    if (!lookup->has_failed) {
      lookup->fault = fault;
      lookup->has_failed = true;
    }
    sleep(1);
  }
  cp_osc_lookup_free(lookup);
  return NULL;
}

CpOscLookup* cp_osc_lookup_new(const CpOscAddress* address) {
  CpOscLookup* const lookup = malloc(sizeof *lookup);
  if (!lookup) {
    return NULL;
  }
  *lookup = (CpOscLookup){*address, .n_owners = 2, .descriptor = -1};
  // The thread inherits this mask, so no signal takes effect there behind the program's back.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  pthread_t thread = 0;
  const int failure = pthread_create(&thread, NULL, look_up, lookup);
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  if (failure) {
    free(lookup);
    return NULL;
  }
  pthread_detach(thread);
  return lookup;
}

void cp_osc_lookup_free(CpOscLookup* lookup) {
  if (atomic_fetch_sub(&lookup->n_owners, 1) > 1) {
    return;
  }
  if (lookup->descriptor >= 0) {
    close(lookup->descriptor);
  }
  free(lookup);
}

int cp_osc_lookup_descriptor(const CpOscLookup* lookup) {
  return lookup->descriptor;
}

const CpOscFault* cp_osc_lookup_fault(const CpOscLookup* lookup) {
  return lookup->has_failed ? &lookup->fault : NULL;
}
