// From the options that name files beside the rows to their open drafts.
#ifndef COLLAPARTE_CLI_OFFLINE_EXPORTS_H
#define COLLAPARTE_CLI_OFFLINE_EXPORTS_H

#include "cli/options/options.h"

/// Whether any of the options is given.
bool cp_exports_are_wanted(const CpOptions* options);

/// Whether one of them looks inside the follower, which must then be on the CPU.
bool cp_exports_need_cpu(const CpOptions* options);

/// Refuses a file with the wrong extension, that cannot be written, or that is also an input,
/// another output or stdout.
CpStatus cp_exports_check(const CpOptions* options, const CpRepertoire* repertoire,
                          const char* audio_path, CpError* error);

/// Refuses a path that cannot be written, or is one of the inputs that only the options or a ReMAS
/// parameter file name.
CpStatus cp_exports_spare_inputs(const CpOptions* options, const CpRepertoire* repertoire,
                                 const char* path, CpError* error);

#endif
