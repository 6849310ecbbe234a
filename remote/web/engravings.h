// The engravings that stands have asked for: a few at a time are made, and the latest are kept.
#ifndef COLLAPARTE_REMOTE_WEB_ENGRAVINGS_H
#define COLLAPARTE_REMOTE_WEB_ENGRAVINGS_H

#include "remote/commands.h"
#include "remote/engraver/engraver.h"
#include "remote/web/http.h"

enum {
  CP_KEPT_ENGRAVINGS = 64
};

typedef struct {
  const CpScore* score; ///< NULL if the slot is free
  CpLayout layout;
  uint64_t last_use;
  CpEngraving engraving;
  CpStatus status;
  CpError error;
} CpKeptEngraving;

/// Set it to zero at first.
typedef struct {
  CpKeptEngraving kept[CP_KEPT_ENGRAVINGS];
  uint64_t n_uses;
} CpEngravings;

/// Reads "PIECE,PART,WIDTH,HEIGHT,IS_OPENING". Returns the score, or NULL if any is out of range.
const CpScore* cp_layout_parse(const char* text, const CpRepertoire* repertoire, CpLayout* layout);

/// The engraving, or why there is none, or else CP_HTTP_LATER.
CpHttpReply cp_engravings_get(CpEngravings* engravings, const CpScore* score, CpLayout layout);

/// Returns whether one has become ready since the last call.
bool cp_engravings_poll(CpEngravings* engravings);

void cp_engravings_clear(CpEngravings* engravings);

#endif
