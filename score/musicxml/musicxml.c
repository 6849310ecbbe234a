#include "score/musicxml/musicxml.h"

#include "score/musicxml/container.h"
#include "score/musicxml/unroll.h"
#include "score/musicxml/xml.h"

#include <stdlib.h>

bool cp_is_musicxml(const uint8_t* bytes, size_t size) {
  return cp_is_zip(bytes, size) || cp_is_xml(bytes, size);
}

static CpStatus read_sheet(const uint8_t* bytes, size_t size, CpSheet* sheet, CpError* error) {
  if (!cp_is_zip(bytes, size)) {
    return cp_sheet_read(bytes, size, sheet, error);
  }
  CpUnpacked score;
  CpStatus status = cp_container_unpack(bytes, size, &score, error);
  status = status ? status : cp_sheet_read(score.bytes, score.size, sheet, error);
  free(score.bytes);
  return status;
}

static CpStatus unroll(const CpSheet* sheet, CpScoreBuilder* builder, CpError* error) {
  CpSegments segments;
  CpPlayingOrder order = {0};
  CpStatus status = cp_segments_cut(sheet, &segments, error);
  status = status ? status : cp_link_jumps(sheet, &segments, error);
  status = status ? status : cp_link_repeats(sheet, &segments, error);
  status = status ? status : cp_playing_order_find(sheet, &segments, &order, error);
  builder->shortcuts = order.shortcuts;
  builder->score.n_shortcuts = order.n_shortcuts;
  status = status ? status : cp_unroll_timeline(sheet, &order, builder, error);
  status = status ? status : cp_unroll_parts(sheet, &order, builder, error);
  status = status ? status : cp_unroll_swing(sheet, &order, builder, error);
  free(order.visits);
  free(segments.items);
  return status;
}

CpStatus cp_musicxml_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder,
                          CpError* error) {
  CpSheet sheet = {.remarks = &builder->remarks};
  CpStatus status = read_sheet(bytes, size, &sheet, error);
  if (status == CP_OK && sheet.n_measures) {
    status = cp_sheet_arrange(&sheet, error);
    status = status ? status : cp_sheet_interpret(&sheet, error);
    status = status ? status : cp_sheet_drop_tablature(&sheet, error);
    status = status ? status : cp_sheet_apply_dynamics(&sheet, error);
    status = status ? status : cp_builder_set_title(builder, cp_raw_text(sheet.title), error);
    status = status ? status : unroll(&sheet, builder, error);
  }
  cp_sheet_clear(&sheet);
  return status;
}
