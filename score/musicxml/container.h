// Compressed MusicXML (.mxl): a zip archive whose META-INF/container.xml names the score.
#ifndef COLLAPARTE_SCORE_MUSICXML_CONTAINER_H
#define COLLAPARTE_SCORE_MUSICXML_CONTAINER_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint8_t* bytes;
  size_t size;
} CpUnpacked;

bool cp_is_zip(const uint8_t* bytes, size_t size);

/// Free `score->bytes` afterwards, also on failure.
CpStatus cp_container_unpack(const uint8_t* bytes, size_t size, CpUnpacked* score, CpError* error);

#endif
