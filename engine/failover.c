#include "engine/failover.h"

#include "base/error.h"
#include "engine/standby.h"
#include "engine/watchdog.h"

#include <stdlib.h>

struct CpFailover {
  CpFollower* follower; ///< The one that is following
  CpWatchdog* watchdog; ///< NULL unless that has a standby
  CpStandby standby;
  CpFindings findings;    ///< The primary's last
  atomic_bool has_failed; ///< Set after `fault`
  CpError fault;
};

static CpStatus add_standby(CpFailover* self, const CpRepertoire* repertoire,
                            const CpEngineOptions* options, CpError* error) {
  CpFollowerOptions on_cpu = options->follower;
  on_cpu.device = (CpDevice){.kind = CP_DEVICE_CPU};
  CpFollower* follower = NULL;
  const CpStatus status = cp_follower_new_repertoire(cp_repertoire_solos(repertoire),
                                                     repertoire->count, &on_cpu, &follower, error);
  if (status != CP_OK) {
    return status;
  }
  self->findings.size = sizeof self->findings;
  cp_follower_findings(follower, &self->findings);
  return cp_standby_init(&self->standby, follower)
             ? cp_watchdog_new(self->follower, options->priority, &self->watchdog, error)
             : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_failover_new(const CpRepertoire* repertoire, const CpEngineOptions* options,
                         CpFailover** failover, CpError* error) {
  CpFailover* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = cp_follower_new_repertoire(cp_repertoire_solos(repertoire), repertoire->count,
                                               &options->follower, &self->follower, error);
  if (status == CP_OK && options->work != CP_WORK_OFFLINE &&
      cp_follower_device(self->follower).kind == CP_DEVICE_GPU) {
    status = add_standby(self, repertoire, options, error);
  }
  if (status != CP_OK) {
    cp_failover_free(self);
    return status;
  }
  *failover = self;
  return CP_OK;
}

void cp_failover_free(CpFailover* failover) {
  if (!failover) {
    return;
  }
  cp_watchdog_free(failover->watchdog);
  if (!failover->has_failed) {
    cp_follower_free(failover->follower);
  }
  cp_follower_free(failover->standby.follower);
  cp_standby_clear(&failover->standby);
  free(failover);
}

static CpStatus hand_over(CpFailover* self, CpError* error) {
  self->follower = self->standby.follower;
  self->watchdog = NULL;
  self->has_failed = true;
  cp_follower_adopt(self->follower, &self->findings);
  return cp_standby_take_over(&self->standby, error);
}

CpFollower* cp_failover_follower(const CpFailover* failover) {
  return failover->follower;
}

CpStatus cp_failover_apply(CpFailover* failover, const CpCommand* command, CpError* error) {
  if (!failover->watchdog) {
    cp_command_apply(command, failover->follower);
    return CP_OK;
  }
  cp_standby_add_command(&failover->standby, command);
  return cp_watchdog_apply(failover->watchdog, command, &failover->fault)
             ? hand_over(failover, error)
             : CP_OK;
}

CpStatus cp_failover_hear(CpFailover* failover, const float* samples, size_t n_hops,
                          CpEstimate* estimates, CpError* error) {
  if (!failover->watchdog) {
    return cp_follower_hear_many(failover->follower, samples, n_hops, estimates, error);
  }
  CpEstimate* const estimate = estimates;
  const size_t n_frames = cp_follower_hop_frames(failover->follower);
  const CpStatus status = cp_watchdog_hear(failover->watchdog, samples, estimate, &failover->fault);
  if (status != CP_OK) {
    *estimate = failover->standby.latest;
    estimate->frame += n_frames;
    estimate->onset_age_s += 1.0 / CP_HOPS_PER_S;
  } else {
    cp_follower_findings(failover->follower, &failover->findings);
  }
  cp_standby_add_hop(&failover->standby, samples, n_frames, estimate);
  return status == CP_OK ? CP_OK : hand_over(failover, error);
}

const char* cp_failover_fault(const CpFailover* failover) {
  return failover->has_failed ? failover->fault.message : NULL;
}
