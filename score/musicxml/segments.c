#include "score/musicxml/segments.h"

#include "base/grow.h"

static CpStatus add_segment(CpSegments* segments, CpSegment segment, CpError* error) {
  if (segments->count == CP_MAX_BARS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d bars", CP_MAX_BARS);
  }
  size_t count = (size_t)segments->count;
  const CpStatus status = CP_APPEND(segments->items, count, segment, error);
  segments->count = (int)count;
  return status;
}

/// Adds a measure's segments. Its items start at `*next`, which moves past them.
static CpStatus cut_measure(const CpSheet* sheet, int measure, size_t* next, CpSegments* segments,
                            CpError* error) {
  const int64_t length = sheet->measures[measure].length;
  CpSegment segment = {
      .measure = measure, .first_item = *next, .section = sheet->measures[measure].section};
  for (; *next < sheet->n_items && sheet->items[*next].measure == measure; ++*next) {
    const CpSheetItem* item = &sheet->items[*next];
    if (item->kind <= CP_ITEM_SEGNO && item->at > segment.from && item->at < length - CP_ROUNDING) {
      segment.length = item->at - segment.from;
      segment.end_item = *next;
      const CpStatus status = add_segment(segments, segment, error);
      if (status != CP_OK) {
        return status;
      }
      segment = (CpSegment){.measure = measure, .from = item->at, .first_item = *next};
    }
  }
  segment.length = length - segment.from;
  segment.bar_line = sheet->measures[measure].bar_line;
  segment.end_item = *next;
  return add_segment(segments, segment, error);
}

/// Gives a sign to the segment that ends where it stands, or to the one that starts there.
static void post_sign(const CpSheetItem* item, CpSegment* ending, CpSegment* starting) {
  switch (item->kind) {
  case CP_ITEM_FORWARD:
    starting->is_forward = true;
    break;
  case CP_ITEM_ENDING:
    starting->is_ending = true;
    starting->passes |= item->passes;
    break;
  case CP_ITEM_SEGNO:
    starting->segno = starting->segno > item->sign.label ? starting->segno : item->sign.label;
    break;
  case CP_ITEM_CODA:
    starting->coda = starting->coda > item->sign.label ? starting->coda : item->sign.label;
    break;
  case CP_ITEM_ENDING_STOP:
    ending->stops_ending = true;
    break;
  case CP_ITEM_BACKWARD:
    ending->backward = ending->backward ? ending->backward : item;
    break;
  case CP_ITEM_TO_CODA:
    ending->to_coda = item;
    break;
  case CP_ITEM_FINE:
    ending->fine = item;
    break;
  case CP_ITEM_DA_CAPO:
  case CP_ITEM_DAL_SEGNO:
    ending->jump = ending->jump && item->sign.is_words ? ending->jump : item;
    break;
  default:
    break;
  }
}

CpStatus cp_segments_cut(const CpSheet* sheet, CpSegments* segments, CpError* error) {
  *segments = (CpSegments){0};
  CpStatus status = CP_OK;
  size_t next = 0;
  for (int i = 0; i < (int)sheet->n_measures && status == CP_OK; ++i) {
    status = cut_measure(sheet, i, &next, segments, error);
  }
  CpSegment outside = {0};
  for (int i = 0; i < segments->count; ++i) {
    const CpSegment* segment = &segments->items[i];
    for (size_t k = segment->first_item; k < segment->end_item; ++k) {
      const int line = i + (sheet->items[k].at > segment->from);
      post_sign(&sheet->items[k], line ? &segments->items[line - 1] : &outside,
                line < segments->count ? &segments->items[line] : &outside);
    }
  }
  return status;
}
