// The builder: a score while a reader fills it in. It owns all that the finished score points to.
#ifndef COLLAPARTE_SCORE_BUILDER_H
#define COLLAPARTE_SCORE_BUILDER_H

#include "score/bars.h"
#include "score/remarks.h"
#include "score/text.h"

#define CP_DEFAULT_BPM 120.0

enum {
  CP_MAX_PARTS = 1024 ///< In the list of a score whose notes have details
};

typedef struct {
  CpScore score; ///< First, so that cp_score_free() finds the builder; it holds the lists' counts
  char *title, *path;
  CpNote* notes;         ///< The drums' too, which cp_builder_finish() moves to the end
  CpNoteDetail* details; ///< In step with them, or NULL
  CpPartMessage* messages;
  CpPart* parts;
  CpBar* bars;
  CpTempo* tempos;
  CpMarker* markers;
  CpShortcut* shortcuts;
  CpDirection* directions;
  CpDynamic* dynamics;
  double* movements;
  CpRemarks remarks;
  CpMeter* meters;
  size_t n_meters;
} CpScoreBuilder;

/// Starts a score in 4/4 at the default tempo. Free it with cp_score_free(&builder->score).
CpScoreBuilder* cp_builder_new(void);

CpStatus cp_builder_set_title(CpScoreBuilder* builder, CpRawText title, CpError* error);
CpStatus cp_builder_add_note(CpScoreBuilder* builder, CpNote note, CpError* error);
/// In place of cp_builder_add_note(), for all notes or none.
CpStatus cp_builder_add_detailed_note(CpScoreBuilder* builder, CpNote note, CpNoteDetail detail,
                                      CpError* error);
CpStatus cp_builder_add_part(CpScoreBuilder* builder, CpRawText name, CpPart part, CpError* error);

// These come in order of time. The later of two tempos or meters at one place wins.
CpStatus cp_builder_add_tempo(CpScoreBuilder* builder, double quarter, double bpm, CpError* error);
CpStatus cp_builder_add_meter(CpScoreBuilder* builder, CpMeter meter, CpError* error);
CpStatus cp_builder_add_message(CpScoreBuilder* builder, CpPartMessage message, CpError* error);
/// Copies a text that cp_text_new() has made.
CpStatus cp_builder_add_marker(CpScoreBuilder* builder, double quarter, const char* text,
                               CpError* error);

/// Copies all of a score but its notes, messages, dynamics, tempos and remarks.
CpStatus cp_builder_copy_frame(CpScoreBuilder* builder, const CpScore* score, CpError* error);

/// Copies the pitched parts that `is_kept` says, or with NULL the whole score.
CpStatus cp_score_copy(const CpScore* score, const bool* is_kept, CpScore** copy, CpError* error);

/// Puts the notes in order, with the drums' last, and counts those apart.
CpStatus cp_builder_sort_notes(CpScoreBuilder* builder, CpError* error);

/// Sorts the notes, lays out the bars unless the reader has, and completes `builder->score`.
CpStatus cp_builder_finish(CpScoreBuilder* builder, CpError* error);

/// Points `builder->score` at the lists, as the last step of cp_builder_finish() does.
void cp_builder_publish(CpScoreBuilder* builder);

#endif
