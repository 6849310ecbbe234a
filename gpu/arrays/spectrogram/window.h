// The named windows.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_WINDOW_H
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_WINDOW_H

#include "collaparte/spectrogram.h"

CpStatus cp_window_check(CpWindow window, double parameter, CpError* error);

/// Writes the `length` weights of a window that has passed the check.
void cp_window_fill(CpWindow window, double parameter, int length, float* weights);

#endif
