// The choices that the program and the Python package both make as they set an engine up.
#ifndef COLLAPARTE_IO_ENGINE_SETUP_H
#define COLLAPARTE_IO_ENGINE_SETUP_H

#include "collaparte/engine.h"

enum {
  CP_MAX_OFFSET_MS = 1000
};

/// For a user who names none.
CpMethod cp_default_method(const CpRepertoire* repertoire);

/// As cp_engine_new(), but where the options leave the device open it takes `cheapest`, or the CPU
/// if that is a GPU which cannot be used.
CpStatus cp_engine_new_on_cheapest(const CpRepertoire* repertoire, const CpEngineOptions* options,
                                   CpDeviceKind cheapest, CpEngine** engine, CpError* error);

#endif
