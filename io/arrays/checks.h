// What the program and the Python package both refuse, beyond what the array tools themselves do.
#ifndef COLLAPARTE_IO_ARRAYS_CHECKS_H
#define COLLAPARTE_IO_ARRAYS_CHECKS_H

#include "collaparte/clean.h"
#include "collaparte/spectrogram.h"

/// Some windows need a parameter, and most take none. `name` is what users give it by.
CpStatus cp_check_window_parameter(CpWindow window, bool has_parameter, const char* name,
                                   CpError* error);

/// Fails if the run's images are of no use.
CpStatus cp_check_clean_end(const CpCleanResult* result, CpError* error);

#endif
