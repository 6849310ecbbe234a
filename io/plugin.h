// Code whose libraries are slow to load lies in plugins, so that only its users wait for them.
#ifndef COLLAPARTE_IO_PLUGIN_H
#define COLLAPARTE_IO_PLUGIN_H

#include "collaparte/status.h"

/// Loads libcollaparte-NAME.so for good, and finds a `symbol` that it marks CP_API; or gives NULL.
const void* cp_plugin_find(const char* name, const char* symbol, CpError* error);

#endif
