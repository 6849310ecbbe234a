// A MIDI key or pedal as a user names it.
#ifndef COLLAPARTE_CLI_OPTIONS_TRIGGER_H
#define COLLAPARTE_CLI_OPTIONS_TRIGGER_H

#include "collaparte/engine.h"

/// A `text` of NULL is no trigger.
CpStatus cp_trigger_parse(const char* text, CpTrigger* trigger, CpError* error);

#endif
