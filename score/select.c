// Copies of a score, such as that of some parts alone.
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

/// A staff that has become a part of its own shares the pedal of the part that it came from.
static CpStatus copy_messages(const CpScore* score, const bool* is_kept, CpScoreBuilder* builder,
                              CpError* error) {
  bool is_shared[CP_MAX_PARTS] = {false};
  for (size_t i = 0; is_kept && score->details && i < score->n_parts; ++i) {
    is_shared[score->parts[i].written_part] |= is_kept[i];
  }
  CpStatus status = CP_OK;
  for (size_t i = 0; i < score->n_messages && !status; ++i) {
    const CpPartMessage message = score->messages[i];
    if (!is_kept || is_kept[message.part] ||
        (score->details && is_shared[score->parts[message.part].written_part])) {
      status = cp_builder_add_message(builder, message, error);
    }
  }
  return status;
}

static CpStatus copy_music(const CpScore* score, const bool* is_kept, CpScoreBuilder* builder,
                           CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = 0; i < score->n_dynamics && !status; ++i) {
    status = CP_APPEND(builder->dynamics, builder->score.n_dynamics, score->dynamics[i], error);
  }
  for (size_t i = 0; i < score->n_notes + (is_kept ? 0 : score->n_drum_notes) && !status; ++i) {
    const CpNote note =
        i < score->n_notes ? score->notes[i] : score->drum_notes[i - score->n_notes];
    if (!is_kept || is_kept[note.part]) {
      status = score->details
                   ? cp_builder_add_detailed_note(builder, note, score->details[i], error)
                   : cp_builder_add_note(builder, note, error);
    }
  }
  status = status ? status : copy_messages(score, is_kept, builder, error);
  for (size_t i = 0; i < score->n_tempos && !status; ++i) {
    status = cp_builder_add_tempo(builder, score->tempos[i].quarter, score->tempos[i].bpm, error);
  }
  return status;
}

/// A score that was made by hand may lack its texts.
static CpRawText text_of(const char* text) {
  return cp_raw_text(text ? text : "");
}

CpStatus cp_builder_copy_frame(CpScoreBuilder* builder, const CpScore* score, CpError* error) {
  builder->path = strdup(text_of(score->path).bytes);
  CpStatus status = builder->path ? cp_builder_set_title(builder, text_of(score->title), error)
                                  : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < score->n_parts && !status; ++i) {
    status = cp_builder_add_part(builder, text_of(score->parts[i].name), score->parts[i], error);
  }
  for (size_t i = 0; i < score->n_bars && !status; ++i) {
    status = CP_APPEND(builder->bars, builder->score.n_bars, score->bars[i], error);
  }
  for (size_t i = 0; i < score->n_directions && !status; ++i) {
    status =
        CP_APPEND(builder->directions, builder->score.n_directions, score->directions[i], error);
  }
  for (size_t i = 0; i < score->n_movements && !status; ++i) {
    status = CP_APPEND(builder->movements, builder->score.n_movements, score->movements[i], error);
  }
  for (size_t i = 0; i < score->n_markers && !status; ++i) {
    const CpMarker* marker = &score->markers[i];
    status = cp_builder_add_marker(builder, marker->quarter, marker->text, error);
  }
  for (size_t i = 0; i < score->n_shortcuts && !status; ++i) {
    status = CP_APPEND(builder->shortcuts, builder->score.n_shortcuts, score->shortcuts[i], error);
  }
  builder->score.end_quarter = score->end_quarter;
  builder->score.last_bar_quarters = score->last_bar_quarters;
  builder->score.has_tempo = score->has_tempo;
  builder->score.has_tempo_words = score->has_tempo_words;
  return status;
}

CpStatus cp_score_copy(const CpScore* score, const bool* is_kept, CpScore** copy, CpError* error) {
  CpScoreBuilder* builder = cp_builder_new();
  CpStatus status = builder ? copy_music(score, is_kept, builder, error) : CP_OUT_OF_MEMORY(error);
  status = status ? status : cp_builder_copy_frame(builder, score, error);
  if (status != CP_OK) {
    cp_score_free((CpScore*)builder);
    return status;
  }
  builder->score.n_drum_notes = is_kept ? 0 : score->n_drum_notes;
  builder->score.n_notes -= builder->score.n_drum_notes;
  cp_builder_publish(builder);
  *copy = &builder->score;
  return CP_OK;
}

CpStatus cp_score_select(const CpScore* score, const int* parts, size_t n_parts,
                         CpScore** selection, CpError* error) {
  *selection = NULL;
  if (!n_parts) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "no part is selected");
  }
  bool* is_kept = calloc(score->n_parts + 1, sizeof *is_kept);
  CpStatus status =
      is_kept ? mark_parts(score, parts, n_parts, is_kept, error) : CP_OUT_OF_MEMORY(error);
  status = status ? status : cp_score_copy(score, is_kept, selection, error);
  free(is_kept);
  return status;
}
