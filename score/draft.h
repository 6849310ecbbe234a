// A score while a reader fills it in. It owns all that the finished score points to.
#ifndef COLLAPARTE_SCORE_DRAFT_H
#define COLLAPARTE_SCORE_DRAFT_H

#include "score/bars.h"
#include "score/text.h"

#define CP_DEFAULT_BPM 120.0

typedef struct {
  CpScore score; ///< First, so that cp_score_free() finds the draft; it holds the lists' counts
  char* title;
  CpNote* notes; ///< The drums' too, which cp_draft_finish() moves to the end
  CpPartMessage* messages;
  CpPart* parts;
  CpBar* bars;
  CpTempo* tempos;
  CpMarker* markers;
  CpShortcut* shortcuts;
  CpMeter* meters;
  size_t n_meters;
} CpDraft;

/// Starts a score in 4/4 at the default tempo. Free it with cp_score_free(&draft->score).
CpDraft* cp_draft_new(void);

CpStatus cp_draft_set_title(CpDraft* draft, CpRawText title, CpError* error);
CpStatus cp_draft_add_note(CpDraft* draft, CpNote note, CpError* error);
CpStatus cp_draft_add_part(CpDraft* draft, CpRawText name, CpPart part, CpError* error);

// These come in order of time. The later of two tempos or meters at one place wins.
CpStatus cp_draft_add_tempo(CpDraft* draft, double quarter, double bpm, CpError* error);
CpStatus cp_draft_add_meter(CpDraft* draft, CpMeter meter, CpError* error);
CpStatus cp_draft_add_message(CpDraft* draft, CpPartMessage message, CpError* error);
/// Copies a text that cp_text_new() has made.
CpStatus cp_draft_add_marker(CpDraft* draft, double quarter, const char* text, CpError* error);

/// Sorts the notes, lays out the bars unless the reader has, and completes `draft->score`.
CpStatus cp_draft_finish(CpDraft* draft, CpError* error);

/// Points `draft->score` at the lists, as the last step of cp_draft_finish() does.
void cp_draft_publish(CpDraft* draft);

#endif
