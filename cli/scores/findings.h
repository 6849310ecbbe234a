// What the follower and the aligner have found, in words.
#ifndef COLLAPARTE_CLI_SCORES_FINDINGS_H
#define COLLAPARTE_CLI_SCORES_FINDINGS_H

#include "collaparte/aligner.h"
#include "collaparte/repertoire.h"

typedef struct {
  char text[2 * CP_MAX_TEXT_BYTES];
} CpFindingsText;

/// Such as "2 semitones up, 30 cents flat, Viola alone". It is empty for music played as written.
CpFindingsText cp_findings_text(const CpFindings* findings, const CpScore* score);

/// Says on stderr what a finished aligner found, and what it could not place.
void cp_findings_say(const CpAligner* aligner, const CpRepertoire* repertoire,
                     const char* audio_path);

#endif
