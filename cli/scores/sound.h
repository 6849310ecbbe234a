// From the options to an engine's sound.
#ifndef COLLAPARTE_CLI_SCORES_SOUND_H
#define COLLAPARTE_CLI_SCORES_SOUND_H

#include "cli/options/options.h"
#include "offline/backing.h"

/// Whether an option asks for the built-in sound.
bool cp_sound_is_asked_for(const CpOptions* options);

/// Gives an engine's options the soundfont, the volume and the backing, which is loaded and must
/// outlive the engine. Unless `is_needed`, a machine without a soundfont just has no sound. Clear
/// the backing even after a failure.
CpStatus cp_sound_load(const CpOptions* options, const CpRepertoire* repertoire, bool is_needed,
                       CpBacking* backing, CpEngineOptions* engine, CpError* error);

#endif
