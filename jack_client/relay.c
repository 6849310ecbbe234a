#include "jack_client/relay.h"

#include "base/error.h"
#include "jack_client/guard.h"
#include "jack_client/understudy.h"

#include <stdlib.h>

struct CpRelay {
  CpFollower* follower; ///< The one that is on
  CpGuard* guard;       ///< NULL unless that has an understudy
  CpUnderstudy understudy;
  atomic_bool has_failed; ///< Set after `fault`
  CpError fault;
};

CpStatus cp_relay_new(CpFollower* principal, CpFollower* understudy, CpRelay** relay,
                      CpError* error) {
  CpRelay* const self = calloc(1, sizeof *self);
  if (!self) {
    cp_follower_free(principal);
    cp_follower_free(understudy);
    return CP_OUT_OF_MEMORY(error);
  }
  self->follower = principal;
  CpStatus status = CP_OK;
  if (understudy && !cp_understudy_init(&self->understudy, understudy)) {
    status = CP_OUT_OF_MEMORY(error);
  } else if (understudy) {
    status = cp_guard_new(principal, &self->guard, error);
  }
  if (status != CP_OK) {
    cp_relay_free(self);
    return status;
  }
  *relay = self;
  return CP_OK;
}

void cp_relay_free(CpRelay* relay) {
  if (!relay) {
    return;
  }
  cp_guard_free(relay->guard);
  if (!relay->has_failed) {
    cp_follower_free(relay->follower);
  }
  cp_follower_free(relay->understudy.follower);
  cp_understudy_clear(&relay->understudy);
  free(relay);
}

static CpStatus hand_over(CpRelay* self, CpError* error) {
  self->follower = self->understudy.follower;
  self->guard = NULL;
  self->has_failed = true;
  return cp_understudy_step_in(&self->understudy, error);
}

size_t cp_relay_hop_frames(const CpRelay* relay) {
  return cp_follower_hop_frames(relay->follower);
}

CpStatus cp_relay_tell(CpRelay* relay, const CpIncident* incident, CpError* error) {
  if (!relay->guard) {
    cp_incident_tell_follower(incident, relay->follower);
    return CP_OK;
  }
  cp_understudy_add_incident(&relay->understudy, incident);
  return cp_guard_tell(relay->guard, incident, &relay->fault) ? hand_over(relay, error) : CP_OK;
}

CpStatus cp_relay_hear(CpRelay* relay, const float* samples, CpEstimate* estimate, CpError* error) {
  if (!relay->guard) {
    return cp_follower_hear(relay->follower, samples, estimate, error);
  }
  const size_t n_frames = cp_relay_hop_frames(relay);
  const CpStatus status = cp_guard_hear(relay->guard, samples, estimate, &relay->fault);
  if (status != CP_OK) {
    *estimate = relay->understudy.latest;
    estimate->frame += n_frames;
    estimate->onset_age_s += 1.0 / CP_HOPS_PER_S;
  }
  cp_understudy_add_hop(&relay->understudy, samples, n_frames, estimate);
  return status == CP_OK ? CP_OK : hand_over(relay, error);
}

const char* cp_relay_fault(const CpRelay* relay) {
  return relay->has_failed ? relay->fault.message : NULL;
}
