// Staves that do not show just what is played: tablature, ossias, slashes, repeat signs and cues.
#include "score/musicxml/reader.h"

enum {
  MAX_BEAT_ITEMS = 256
};

static void read_measure_style(const CpReader* reader, const CpXml* sign, CpStaffStyle* style) {
  const bool starts = cp_xml_says(sign, "type", "start");
  if (cp_xml_is(sign, "measure-repeat")) {
    style->repeated_bars = starts ? (int)cp_number_or(sign->text, 1, CP_MAX_REPEATED_BARS, 1) : 0;
  } else if (cp_xml_is(sign, "multiple-rest") && style == reader->part->styles) {
    reader->part->rest_end = reader->measure + (int)cp_number_or(sign->text, 1, CP_MAX_BARS, 1);
  } else if (cp_xml_is(sign, "beat-repeat")) {
    const double quarters = cp_quarters_of_type(cp_xml_text(cp_xml_child(sign, "slash-type"))) *
                            (cp_xml_child(sign, "slash-dot") ? 1.5 : 1);
    style->repeats_beats = starts;
    style->repeated_beat = cp_ticks_of(quarters > 0 ? quarters : reader->part->beat_quarters);
  } else if (cp_xml_is(sign, "slash")) {
    style->has_slashes = starts;
    style->plain_voices = 0;
    CP_XML_EACH(voice, sign, "except-voice") {
      style->plain_voices |=
          (uint16_t)(1U << (int)cp_number_or(voice->text, 0, INT_MAX, 1) % CP_VOICES);
    }
  }
}

void cp_read_staff_style(CpReader* reader, const CpXml* element) {
  const bool is_for_all = cp_xml_is(element, "measure-style");
  const int number = cp_staff_or(cp_xml_get(element, "number"), is_for_all ? 0 : 1);
  const char* type = cp_xml_text(cp_xml_child(element, "staff-type"));
  for (int i = number ? number - 1 : 0; i < (number ? number : CP_MAX_STAVES); ++i) {
    CpStaffStyle* const style = &reader->part->styles[i];
    if (cp_xml_is(element, "clef")) {
      const char* const sign = cp_xml_text(cp_xml_child(element, "sign"));
      style->is_tablature = strcmp(sign, "TAB") == 0;
      style->is_percussion = strcmp(sign, "percussion") == 0;
    } else if (cp_xml_is(element, "staff-details") && *type) {
      const bool has_other = i > 0 || reader->sheet->parts[reader->part - reader->parts].has_staves;
      style->is_second = has_other && (strcmp(type, "alternate") == 0 ||
                                       strcmp(type, "ossia") == 0 || strcmp(type, "cue") == 0);
    } else if (is_for_all) {
      read_measure_style(reader, element->first_child, style);
    }
  }
}

/// Adds a staff's notes from a range of items again, `later` in this measure than they were in
/// theirs. Tells whether there were any.
static bool repeat_notes(CpReader* reader, CpItemRange range, int staff, int64_t later) {
  bool has_any = false;
  for (size_t i = range.first; i < range.end && reader->status == CP_OK; ++i) {
    CpSheetItem copy = reader->sheet->items[i];
    if (cp_item_is_note(&copy) && copy.staff == staff) {
      copy.at += later;
      cp_reader_add(reader, copy);
      has_any = true;
    }
  }
  reader->chord.first_item = reader->sheet->n_items; // The copies are complete
  return has_any;
}

void cp_repeat_beats(CpReader* reader, const CpSheetItem* sign) {
  const int64_t beat = reader->part->styles[sign->staff - 1].repeated_beat;
  bool has_any = true;
  for (int64_t at = sign->at; has_any && at + CP_ROUNDING < sign->at + sign->note.length;
       at += beat) {
    const CpSheetItem* const items = reader->sheet->items;
    CpItemRange range = {reader->sheet->n_items, reader->sheet->n_items};
    // At the start of a measure, the beat before is the end of the measure before.
    const int64_t later = at ? beat : beat - reader->part->full_length;
    for (; range.first > 0 && range.end - range.first < MAX_BEAT_ITEMS; --range.first) {
      const CpSheetItem* const item = &items[range.first - 1];
      if (item->part != reader->part - reader->parts ||
          (cp_item_is_note(item) && (item->measure != reader->measure - !at ||
                                     item->at + later < at || item->at + later >= at + beat))) {
        break;
      }
    }
    has_any = repeat_notes(reader, range, sign->staff, later);
    cp_reader_remark(reader, has_any ? CP_REMARK_REPEAT_SIGN : CP_REMARK_REPEAT_SIGN_LOST);
  }
}

/// A bit for each staff with notes, among them cue notes or not.
static unsigned staves_with_notes(const CpSheet* sheet, size_t first_item, bool counts_cues) {
  unsigned staves = 0;
  for (size_t i = first_item; i < sheet->n_items; ++i) {
    const CpSheetItem* const item = &sheet->items[i];
    staves |= cp_item_is_note(item) && (counts_cues || !item->note.is_cue) ? 1U << item->staff : 0;
  }
  return staves;
}

/// Even where any small note is marked as a cue, those over a bar's rest are true ones.
static void settle_cues(CpReader* reader, size_t first_item) {
  CpSheet* const sheet = reader->sheet;
  const unsigned resting = reader->resting_staves & ~staves_with_notes(sheet, first_item, false);
  for (size_t i = first_item; i < sheet->n_items; ++i) {
    CpSheetItem* const item = &sheet->items[i];
    if (cp_item_is_note(item) && item->note.is_cue) {
      const bool is_true = resting >> item->staff & 1;
      cp_reader_remark(reader, is_true ? CP_REMARK_CUES : CP_REMARK_SMALL_NOTES);
      item->kind = is_true ? CP_ITEM_UNPLAYED : item->kind;
    }
  }
}

void cp_end_measure(CpReader* reader, size_t first_item) {
  CpPartReader* const part = reader->part;
  settle_cues(reader, first_item);
  const unsigned written = staves_with_notes(reader->sheet, first_item, true);
  if (reader->measure < part->rest_end && staves_with_notes(reader->sheet, first_item, false) & 2) {
    cp_reader_remark(reader, CP_REMARK_SHORT_REST);
    part->rest_end = 0;
  }
  for (int staff = 1; staff <= CP_MAX_STAVES; ++staff) {
    const int back = part->styles[staff - 1].repeated_bars;
    if (back > reader->measure) {
      cp_reader_remark(reader, CP_REMARK_REPEAT_SIGN_LOST);
    } else if (back && !(written >> staff & 1) &&
               repeat_notes(reader, part->recent[(reader->measure - back) % CP_MAX_REPEATED_BARS],
                            staff, 0)) {
      cp_reader_remark(reader, CP_REMARK_REPEAT_SIGN);
    }
  }
  part->recent[reader->measure % CP_MAX_REPEATED_BARS] =
      (CpItemRange){first_item, reader->sheet->n_items};
  reader->resting_staves = 0;
}
