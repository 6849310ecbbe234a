// The named windows.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_WINDOW_H
#define COLLAPARTE_GPU_SPECTROGRAM_WINDOW_H

#include "collaparte/spectrogram.h"

CpStatus cp_window_check(CpWindow window, double parameter, CpError* error);

/// The weight of a sample in a window that has passed the check.
double cp_window_weight(CpWindow window, double parameter, int sample, int length);

#endif
