#include "score/musicxml/spans.h"

#include "base/grow.h"

static CpStatus add_span(CpSpans* spans, CpSpan span, CpError* error) {
  if (spans->count == CP_MAX_BARS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d bars", CP_MAX_BARS);
  }
  size_t count = (size_t)spans->count;
  const CpStatus status = CP_APPEND(spans->items, count, span, error);
  spans->count = (int)count;
  return status;
}

/// Adds a measure's spans. Its items start at `*next`, which moves past them.
static CpStatus cut_measure(const CpSheet* sheet, int measure, size_t* next, CpSpans* spans,
                            CpError* error) {
  const int64_t length = sheet->measures[measure].length;
  CpSpan span = {.measure = measure, .first_item = *next};
  for (; *next < sheet->n_items && sheet->items[*next].measure == measure; ++*next) {
    const CpItem* item = &sheet->items[*next];
    if (item->kind <= CP_ITEM_SEGNO && item->at > span.from && item->at < length - CP_ROUNDING) {
      span.length = item->at - span.from;
      span.end_item = *next;
      const CpStatus status = add_span(spans, span, error);
      if (status != CP_OK) {
        return status;
      }
      span = (CpSpan){.measure = measure, .from = item->at, .first_item = *next};
    }
  }
  span.length = length - span.from;
  span.end_item = *next;
  return add_span(spans, span, error);
}

/// Gives a sign to the span that ends where it stands, or to the one that starts there.
static void post_sign(const CpItem* item, CpSpan* ending, CpSpan* starting) {
  switch (item->kind) {
  case CP_ITEM_FORWARD:
    starting->is_forward = true;
    break;
  case CP_ITEM_ENDING:
    starting->is_ending = true;
    starting->passes |= item->passes;
    break;
  case CP_ITEM_SEGNO:
    starting->segno = starting->segno > item->label ? starting->segno : item->label;
    break;
  case CP_ITEM_CODA:
    starting->coda = starting->coda > item->label ? starting->coda : item->label;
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
    ending->jump = item;
    break;
  default:
    break;
  }
}

CpStatus cp_spans_cut(const CpSheet* sheet, CpSpans* spans, CpError* error) {
  *spans = (CpSpans){0};
  CpStatus status = CP_OK;
  size_t next = 0;
  for (int i = 0; i < (int)sheet->n_measures && status == CP_OK; ++i) {
    status = cut_measure(sheet, i, &next, spans, error);
  }
  CpSpan outside = {0};
  for (int i = 0; i < spans->count; ++i) {
    const CpSpan* span = &spans->items[i];
    for (size_t k = span->first_item; k < span->end_item; ++k) {
      const int line = i + (sheet->items[k].at > span->from);
      post_sign(&sheet->items[k], line ? &spans->items[line - 1] : &outside,
                line < spans->count ? &spans->items[line] : &outside);
    }
  }
  return status;
}
