// A recording with a click on each beat.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_CLICKS_H
#define COLLAPARTE_OFFLINE_EXPORTS_CLICKS_H

#include "collaparte/array.h"
#include "io/whole_file.h"
#include "offline/exports/time_map.h"

/// To call before the work: refuses a recording that cannot be read twice, or be stored at `path`.
CpStatus cp_export_clicks_check(const char* audio_path, const char* path, CpError* error);

/// Writes FLAC or else WAV, by the file's extension, with all the recording's channels.
CpStatus cp_export_clicks(const CpWholeFile* file, const CpTimeMap* time_map,
                          const char* audio_path, CpOnProgress on_progress, CpError* error);

#endif
