// `collaparte replay --list`.
#ifndef COLLAPARTE_CLI_OFFLINE_ARCHIVE_H
#define COLLAPARTE_CLI_OFFLINE_ARCHIVE_H

#include "cli/options/options.h"

/// Follows every pair of the list that it can, and fails at the end if any could not be.
CpStatus cp_archive_replay(const CpOptions* options, CpError* error);

#endif
