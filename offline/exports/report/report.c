#include "offline/exports/report/report.h"

#include "base/embed.h"
#include "base/error.h"
#include "offline/exports/report/timing.h"
#include "remote/engraver/engraver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  N_WIDTHS = 2,
  DIGITS = 8,
};

static const int PAGE_WIDTHS[N_WIDTHS] = {1600, 800}; // For paper and large screens, and for phones

CP_EMBED(cp_report_html, CP_REPORT_PAGE "/report.html");
CP_EMBED(cp_report_css, CP_REPORT_PAGE "/report.css");
CP_EMBED(cp_report_take_js, CP_REPORT_PAGE "/take.js");
CP_EMBED(cp_report_summary_js, CP_REPORT_PAGE "/summary.js");
CP_EMBED(cp_report_charts_js, CP_REPORT_PAGE "/charts.js");
CP_EMBED(cp_report_marks_js, CP_REPORT_PAGE "/marks.js");
CP_EMBED(cp_report_js, CP_REPORT_PAGE "/report.js");
extern const char cp_page_engraving_css[], cp_page_engraving_js[];

struct CpTakeReport {
  const char* audio_path;
  CpTakeEvidence evidence;
  CpTakeSound sound;
};

static CpStatus check_length(const CpTakeReport* self, double seconds, CpError* error) {
  return seconds > CP_MAX_REPORT_MINUTES * 60
             ? CP_FAIL(error, CP_ERR_LIMIT, "%s: a report is of %d minutes at most; cut the take",
                       self->audio_path, CP_MAX_REPORT_MINUTES)
             : CP_OK;
}

CpStatus cp_take_report_new(const char* audio_path, int sample_rate, double expected_s,
                            CpTakeReport** report, CpError* error) {
  CpTakeReport* const self = *report = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->audio_path = audio_path;
  const CpStatus status = check_length(self, expected_s, error);
  return status ? status : cp_take_sound_init(&self->sound, sample_rate, error);
}

void cp_take_report_free(CpTakeReport* report) {
  if (report) {
    free(report->evidence.hops);
    cp_take_sound_clear(&report->sound);
    free(report);
  }
}

CpStatus cp_take_report_add_sound(CpTakeReport* report, const float* samples, size_t n_frames,
                                  CpError* error) {
  const CpStatus status = cp_take_sound_add(&report->sound, samples, n_frames, error);
  return status ? status
                : check_length(report, (double)report->sound.count / CP_TAKE_SOUND_RATE, error);
}

CpStatus cp_take_report_add_features(CpTakeReport* report, const float* features, CpError* error) {
  return cp_take_evidence_add(&report->evidence, features, error);
}

static json_t* describe_notes(const CpScore* solo, const CpTakeNotes* notes) {
  static const char* const verdicts[] = {"unsure", "right", "wrong", "missed"};
  json_t* const list = json_array();
  for (const CpTakeNote* each = notes->items; each < notes->items + notes->count; ++each) {
    const CpNote* const note = each->note;
    const double quarter =
        solo->details ? solo->details[note - solo->notes].written_quarter : note->quarter;
    json_array_append_new(
        list, json_pack("{sf si si sf ss so* so* so*}", "quarter", quarter, "pitch", note->pitch,
                        "part", note->part, "seconds", each->seconds, "verdict",
                        verdicts[each->verdict], "semitones",
                        each->verdict == CP_NOTE_WRONG ? json_integer(each->semitones) : NULL,
                        "cents", json_real(round(each->cents)), "drift_cents",
                        json_real(round(each->drift_cents))));
  }
  return list;
}

static json_t* describe_part_alone(const CpScore* score, const CpFindings* findings) {
  return (size_t)findings->part < score->n_parts
             ? json_pack("{si si so*}", "part", findings->part, "staff", findings->staff, "name",
                         json_string(score->parts[findings->part].name))
             : NULL;
}

/// A name that is not UTF-8 is left out.
static json_t* describe(const CpTake* take, const CpTakeNotes* notes, const char* audio_path) {
  const CpScore* const score = take->time_map->repertoire->scores[take->piece];
  return json_pack("{so* so* so* sb si so* so so so so}", "title", json_string(score->title),
                   "score", json_string(basename(score->path)), "recording",
                   json_string(basename(audio_path)), "has_mark", score->has_tempo, "semitones",
                   take->findings.semitones, "alone", describe_part_alone(score, &take->findings),
                   "notes", describe_notes(take->solo, notes), "visits", cp_take_visits(take),
                   "breaks", cp_take_breaks(take), "earlier", cp_take_earlier_tempos(take));
}

/// With no "<" in it, no text can end the script that it stands in.
static int put_json(const char* text, size_t size, void* stream) {
  for (size_t i = 0; i < size; ++i) {
    (void)(text[i] == '<' ? fputs("\\u003c", stream) : fputc(text[i], stream));
  }
  return 0;
}

/// The modules become one, so the lines by which they import each other are left out.
static void put_module(const char* text, FILE* stream) {
  for (size_t length = 0; *text; text += length) {
    length = strcspn(text, "\n");
    length += text[length] != '\0';
    if (strncmp(text, "import ", strlen("import ")) != 0) {
      fwrite(text, 1, length, stream);
    }
  }
}

static CpStatus put_page(const CpTakeSound* sound, const json_t* take,
                         const CpEngraving* engravings, FILE* stream, CpError* error) {
  fprintf(stream, "%s<style>\n%s%s</style>\n", cp_report_html, cp_page_engraving_css,
          cp_report_css);
  fputs("<script id=\"take\" type=\"application/json\">", stream);
  json_dump_callback(take, put_json, stream, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
  fputs("</script>\n<script id=\"engravings\" type=\"application/json\">[", stream);
  for (int i = 0; i < N_WIDTHS; ++i) {
    char bytes[BUFSIZ];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, engravings[i].json)) > 0;) {
      fwrite(bytes, 1, count, stream);
    }
    fputc(i + 1 < N_WIDTHS ? ',' : ']', stream);
  }
  fputs("</script>\n<script id=\"mp3\" type=\"text/plain\">", stream);
  const CpStatus status = sound->peak > 0 ? cp_take_sound_write(sound, stream, error) : CP_OK;
  fputs("</script>\n<script type=\"module\">\n", stream);
  const char* const modules[] = {cp_page_engraving_js, cp_report_take_js,  cp_report_summary_js,
                                 cp_report_charts_js,  cp_report_marks_js, cp_report_js};
  for (size_t i = 0; i < sizeof modules / sizeof *modules; ++i) {
    put_module(modules[i], stream);
  }
  fputs("</script>\n", stream);
  return status;
}

static int part_played(const CpTakeNotes* notes) {
  const int part = notes->items[0].note->part;
  for (size_t i = 1; i < notes->count; ++i) {
    if (notes->items[i].note->part != part) {
      return CP_ALL_PARTS;
    }
  }
  return part;
}

static CpStatus engrave(const CpScore* score, int part, CpEngraving engravings[N_WIDTHS],
                        CpError* error) {
  CpStatus status = CP_OK;
  for (int i = 0; i < N_WIDTHS && status == CP_OK; ++i) {
    status =
        cp_engraving_start(score, (CpLayout){part, .width = PAGE_WIDTHS[i]}, &engravings[i], error);
  }
  for (int i = 0; i < N_WIDTHS && status == CP_OK; ++i) {
    status = cp_engraving_finish(&engravings[i], error);
  }
  return status;
}

CpStatus cp_take_report_write(const CpTakeReport* report, const CpTimeMap* time_map,
                              const CpAligner* aligner, FILE* stream, CpError* error) {
  CpTake take = {time_map, &report->evidence, &report->sound,
                 .findings = {.size = sizeof take.findings}};
  take.piece = cp_aligner_findings(aligner, &take.findings);
  take.solo = cp_repertoire_solos(time_map->repertoire)[take.piece];
  CpTakeNotes notes = {0};
  CpEngraving engravings[N_WIDTHS] = {0};
  json_t* described = NULL;
  CpStatus status = cp_take_notes_list(&take, &notes, error);
  if (status == CP_OK && notes.count == 0) {
    status = CP_FAIL(error, CP_ERR_FORMAT,
                     "%s: this music was not heard in it, so it has no report", report->audio_path);
  }
  if (status == CP_OK) {
    cp_take_notes_judge(&take, &notes);
    described = describe(&take, &notes, report->audio_path);
    status = described ? engrave(time_map->repertoire->scores[take.piece], part_played(&notes),
                                 engravings, error)
                       : CP_OUT_OF_MEMORY(error);
  }
  if (status == CP_OK) {
    status = put_page(&report->sound, described, engravings, stream, error);
  }
  for (int i = 0; i < N_WIDTHS; ++i) {
    cp_engraving_clear(&engravings[i]);
  }
  json_decref(described);
  free(notes.items);
  return status;
}
