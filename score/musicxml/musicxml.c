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
  CpSpans spans;
  CpRoute route = {0};
  CpStatus status = cp_spans_cut(sheet, &spans, error);
  status = status ? status : cp_spans_link(sheet, &spans, error);
  status = status ? status : cp_route_find(&spans, &route, error);
  builder->shortcuts = route.shortcuts;
  builder->score.n_shortcuts = route.n_shortcuts;
  status = status ? status : cp_perform_timeline(sheet, &route, builder, error);
  status = status ? status : cp_perform_parts(sheet, &route, builder, error);
  free(route.steps);
  free(spans.items);
  return status;
}

CpStatus cp_musicxml_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder,
                          CpError* error) {
  CpSheet sheet = {0};
  CpStatus status = read_sheet(bytes, size, &sheet, error);
  if (status == CP_OK && sheet.n_measures) {
    cp_sheet_arrange(&sheet);
    status = cp_sheet_interpret(&sheet, error);
    status = status ? status : cp_builder_set_title(builder, cp_raw_text(sheet.title), error);
    status = status ? status : unroll(&sheet, builder, error);
  }
  cp_sheet_clear(&sheet);
  return status;
}
