#include "cli/options/trigger.h"

#include "base/error.h"
#include "base/midi.h"
#include "io/cues/line.h"

#include <stdlib.h>
#include <strings.h>

static const struct {
  const char* name;
  uint8_t controller;
} PEDALS[] = {{"sustain", CP_SUSTAIN_PEDAL}, {"sostenuto", 66}, {"soft", 67}};

CpStatus cp_trigger_parse(const char* text, CpTrigger* trigger, CpError* error) {
  *trigger = (CpTrigger){0};
  if (!text) {
    return CP_OK;
  }
  for (size_t i = 0; i < sizeof PEDALS / sizeof *PEDALS; ++i) {
    if (strcasecmp(text, PEDALS[i].name) == 0) {
      *trigger = (CpTrigger){CP_MESSAGE_CONTROLLER, PEDALS[i].controller};
    }
  }
  int pitch = 0;
  if (cp_parse_pitch_name(text, &pitch)) {
    *trigger = (CpTrigger){CP_MIDI_NOTE_ON, (uint8_t)pitch};
  } else if (strncasecmp(text, "cc", 2) == 0) {
    char* end = NULL;
    const unsigned long number = strtoul(text + 2, &end, 10);
    if (end > text + 2 && !*end && number < CP_MIDI_KEYS) {
      *trigger = (CpTrigger){CP_MESSAGE_CONTROLLER, (uint8_t)number};
    }
  }
  return trigger->kind ? CP_OK
                       : CP_FAIL(error, CP_ERR_ARGUMENT,
                                 "'%.100s' is no key or pedal; name one such as A0, F#7, sustain, "
                                 "sostenuto, soft or cc67",
                                 text);
}
