#include "io/engine_setup.h"

CpMethod cp_default_method(const CpRepertoire* repertoire) {
  return repertoire->scores[0]->remas ? CP_METHOD_REMAS : CP_METHOD_LATTICE;
}

CpStatus cp_engine_new_on_cheapest(const CpRepertoire* repertoire, const CpEngineOptions* options,
                                   CpDeviceKind cheapest, CpEngine** engine, CpError* error) {
  if (options->follower.device.kind != CP_DEVICE_AUTO) {
    return cp_engine_new(repertoire, options, engine, error);
  }
  CpEngineOptions chosen = *options;
  chosen.follower.device.kind = cheapest;
  const CpStatus status = cp_engine_new(repertoire, &chosen, engine, error);
  if (status == CP_OK || cheapest != CP_DEVICE_GPU) {
    return status;
  }
  chosen.follower.device.kind = CP_DEVICE_CPU;
  return cp_engine_new(repertoire, &chosen, engine, error);
}
