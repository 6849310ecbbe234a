#include "score/performance/performance.h"

#include "base/error.h"

CpStatus cp_score_perform(const CpScore* score, CpScore** performed, CpError* error) {
  *performed = NULL;
  CpScoreBuilder* const builder = cp_builder_new();
  CpStatus status =
      builder ? cp_builder_copy_frame(builder, score, error) : CP_OUT_OF_MEMORY(error);
  status = status ? status : cp_perform_tempos(score, builder, error);
  status = status ? status : cp_perform_notes(score, builder, error);
  status = status ? status : cp_builder_sort_notes(builder, error);
  status = status ? status : cp_perform_channels(score, builder, error);
  status = status ? status : cp_perform_swells(score, builder, error);
  status = status ? status : cp_perform_restore_order(builder, error);
  if (status != CP_OK) {
    cp_score_free((CpScore*)builder);
    return status;
  }
  builder->score.n_directions = 0; // They have been followed
  cp_builder_publish(builder);
  *performed = &builder->score;
  return CP_OK;
}
