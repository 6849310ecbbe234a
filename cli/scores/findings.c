#include "cli/scores/findings.h"

#include "base/error.h"
#include "cli/terminal/message.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_GAP_LINES = 10
};

static const double AUDIBLE_CENTS = 25;
static const double JUST_BEFORE_QUARTERS = 1e-3;

CpFindingsText cp_findings_text(const CpFindings* findings, const CpScore* score) {
  CpError list = {0}; // Each item has a comma before it
  const int semitones = abs(findings->semitones);
  if (semitones) {
    cp_explain_more(&list, ", %d semitone%s %s", semitones, semitones == 1 ? "" : "s",
                    findings->semitones > 0 ? "up" : "down");
  }
  if (fabs(findings->cents) >= AUDIBLE_CENTS) {
    cp_explain_more(&list, ", %.0f cents %s", 5 * round(fabs(findings->cents) / 5),
                    findings->cents > 0 ? "sharp" : "flat");
  }
  if ((size_t)findings->part < score->n_parts) {
    const char* const name = score->parts[findings->part].name;
    cp_explain_more(&list, ", part %d", findings->part + 1);
    if (findings->staff) {
      cp_explain_more(&list, ".%d", findings->staff);
    }
    cp_explain_more(&list, "%s%s%s alone", *name ? " (" : "", name, *name ? ")" : "");
  }
  CpFindingsText found = {0};
  (void)snprintf(found.text, sizeof found.text, "%.*s", (int)sizeof found.text - 1,
                 list.message + strspn(list.message, ", "));
  return found;
}

static void say_gap(const CpAlignerGap* gap, const CpScore* score, const char* audio_path) {
  const CpPlace from = cp_score_place(score, gap->from_quarter);
  const CpPlace last = cp_score_place(score, fmax(gap->to_quarter - JUST_BEFORE_QUARTERS, 0));
  const CpPlace to = cp_score_place(score, gap->to_quarter);
  CpError news;
  cp_explain(&news, "%s: ", audio_path);
  if (gap->has_notes) {
    cp_explain_more(&news, "the sound from %.1f to %.1f s could not be placed", gap->from_s,
                    gap->to_s);
    if (gap->to_quarter > gap->from_quarter) {
      cp_explain_more(&news, ", and bar %d beat %d to bar %d beat %d were not heard", from.bar,
                      (int)from.beat, last.bar, (int)last.beat);
    }
  } else if (gap->from_s == 0) {
    cp_explain_more(&news, "the playing starts at bar %d beat %d", to.bar, (int)to.beat);
  } else if (gap->to_quarter >= score->end_quarter) {
    cp_explain_more(&news,
                    "the playing stops at %.1f s, before bar %d beat %d; the piece ends in bar %d",
                    gap->from_s, from.bar, (int)from.beat, last.bar);
  } else {
    cp_explain_more(&news, "at %.1f s the playing skips from bar %d beat %d to bar %d beat %d",
                    gap->from_s, from.bar, (int)from.beat, to.bar, (int)to.beat);
  }
  cp_message(news.message);
}

void cp_findings_say(const CpAligner* aligner, const CpRepertoire* repertoire,
                     const char* audio_path) {
  CpFindings findings = {.size = sizeof findings};
  const size_t piece = cp_aligner_findings(aligner, &findings);
  const CpFindingsText found = cp_findings_text(&findings, repertoire->scores[piece]);
  CpError news;
  if (*found.text) {
    cp_explain(&news, "%s: played %s", audio_path, found.text);
    cp_message(news.message);
  }
  size_t n_gaps = 0;
  CpAlignerGap gap = {.size = sizeof gap};
  for (size_t cursor = 0; cp_aligner_next_gap(aligner, &cursor, &gap);) {
    if (++n_gaps <= MAX_GAP_LINES) {
      say_gap(&gap, repertoire->scores[gap.piece], audio_path);
    }
  }
  if (n_gaps > MAX_GAP_LINES) {
    cp_explain(&news, "%s: and %zu more such stretches", audio_path, n_gaps - MAX_GAP_LINES);
    cp_message(news.message);
  }
}
