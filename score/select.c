// The score of some parts alone.
#include "base/grow.h"
#include "score/builder.h"

static CpStatus mark_parts(const CpScore* score, const int* parts, size_t n_parts, bool* is_kept,
                           CpError* error) {
  for (size_t i = 0; i < n_parts; ++i) {
    if (parts[i] < 0 || (size_t)parts[i] >= score->n_parts) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "the score has no part of index %d", parts[i]);
    }
    if (score->parts[parts[i]].is_drums) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "part %d is drums, which have no pitches to follow",
                     parts[i] + 1);
    }
    is_kept[parts[i]] = true;
  }
  return CP_OK;
}

static CpStatus copy_music(const CpScore* score, const bool* is_kept, CpScoreBuilder* builder,
                           CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = 0; i < score->n_notes && !status; ++i) {
    const CpNote note = score->notes[i];
    status = is_kept[note.part] ? cp_builder_add_note(builder, note, error) : CP_OK;
  }
  for (size_t i = 0; i < score->n_messages && !status; ++i) {
    const CpPartMessage message = score->messages[i];
    status = is_kept[message.part] ? cp_builder_add_message(builder, message, error) : CP_OK;
  }
  return status;
}

static CpStatus copy_frame(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  CpStatus status = cp_builder_set_title(builder, cp_raw_text(score->title), error);
  for (size_t i = 0; i < score->n_parts && !status; ++i) {
    status =
        cp_builder_add_part(builder, cp_raw_text(score->parts[i].name), score->parts[i], error);
  }
  for (size_t i = 0; i < score->n_bars && !status; ++i) {
    status = CP_APPEND(builder->bars, builder->score.n_bars, score->bars[i], error);
  }
  for (size_t i = 0; i < score->n_tempos && !status; ++i) {
    status = cp_builder_add_tempo(builder, score->tempos[i].quarter, score->tempos[i].bpm, error);
  }
  for (size_t i = 0; i < score->n_markers && !status; ++i) {
    const CpMarker* marker = &score->markers[i];
    status = cp_builder_add_marker(builder, marker->quarter, marker->text, error);
  }
  for (size_t i = 0; i < score->n_shortcuts && !status; ++i) {
    status = CP_APPEND(builder->shortcuts, builder->score.n_shortcuts, score->shortcuts[i], error);
  }
  builder->score.end_quarter = score->end_quarter;
  builder->score.has_tempo = score->has_tempo;
  return status;
}

CpStatus cp_score_select(const CpScore* score, const int* parts, size_t n_parts,
                         CpScore** selection, CpError* error) {
  *selection = NULL;
  if (!n_parts) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "no part is selected");
  }
  bool* is_kept = calloc(score->n_parts + 1, sizeof *is_kept);
  CpScoreBuilder* builder = cp_builder_new();
  CpStatus status = is_kept && builder ? CP_OK : CP_OUT_OF_MEMORY(error);
  status = status ? status : mark_parts(score, parts, n_parts, is_kept, error);
  status = status ? status : copy_music(score, is_kept, builder, error);
  status = status ? status : copy_frame(score, builder, error);
  free(is_kept);
  if (status == CP_OK) {
    cp_builder_publish(builder);
    *selection = &builder->score;
  } else {
    cp_score_free((CpScore*)builder);
  }
  return status;
}
