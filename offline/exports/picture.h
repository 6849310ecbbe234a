// A picture of a performance, gathered from estimates in a fixed amount of memory.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_PICTURE_H
#define COLLAPARTE_OFFLINE_EXPORTS_PICTURE_H

#include "io/scores/repertoire.h"
#include "io/whole_file.h"
#include "offline/exports/chart_cairo.h"

typedef struct CpPortrait CpPortrait;

/// Loads the plugin that draws.
CpStatus cp_portrait_new(const CpRepertoire* repertoire, CpPortrait** portrait, CpError* error);
void cp_portrait_free(CpPortrait* portrait);

/// Takes every estimate in turn.
void cp_portrait_add(CpPortrait* portrait, const CpEstimate* estimate);

/// Writes a PNG file, headed by the recording's name. `verb` says how the estimates were made.
CpStatus cp_portrait_draw(CpPortrait* portrait, const char* audio_path, double length_s,
                          const char* verb, const CpWholeFile* file, CpError* error);

#endif
