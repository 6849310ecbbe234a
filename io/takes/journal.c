#include "io/takes/journal.h"

#include "base/error.h"
#include "base/grow.h"
#include "io/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_BYTES = 1 << 26, // Days of accompaniment
  MAX_NUMBERS = CP_MAX_MIDI_BYTES,
  MAX_BPM = 10000,
};

static const double MAX_FRAMES = 1e15; // Exact in a double
static const char BLANKS[] = " \t";

static const char* const WORDS[] = {
    [CP_INCIDENT_LOST] = "lost",     [CP_INCIDENT_GAP] = "gap",       [CP_INCIDENT_SENT] = "sent",
    [CP_INCIDENT_LOCATE] = "locate", [CP_INCIDENT_START] = "start",   [CP_INCIDENT_HOLD] = "hold",
    [CP_INCIDENT_RESUME] = "resume", [CP_INCIDENT_FINISH] = "finish",
};

void cp_journal_put(FILE* stream, const CpIncident* incident) {
  fprintf(stream, "%ju %s", (uintmax_t)incident->frame, WORDS[incident->kind]);
  if (incident->kind == CP_INCIDENT_LOST) {
    fprintf(stream, " %ju", (uintmax_t)incident->n_lost);
  } else if (incident->kind == CP_INCIDENT_GAP) {
    fprintf(stream, " %.17g", incident->gap_s);
  } else if (incident->kind == CP_INCIDENT_LOCATE) {
    fprintf(stream, " %zu %.17g", incident->piece + 1, incident->quarter);
  } else if (incident->kind == CP_INCIDENT_START) {
    fprintf(stream, " %d %.17g", incident->count_in_bars, incident->bpm);
  }
  for (size_t i = 0; incident->kind == CP_INCIDENT_SENT && i < incident->n_midi; ++i) {
    fprintf(stream, " %d", incident->midi[i]);
  }
  fputc('\n', stream);
}

bool cp_journal_add(CpJournal* journal, const CpIncident* incident) {
  if (!CP_GROW(journal->incidents, journal->room, journal->count + 1)) {
    return false;
  }
  journal->incidents[journal->count++] = *incident;
  return true;
}

static bool parse_number(const char* word, double* number) {
  char* end = NULL;
  *number = strtod(word, &end);
  return !*end && *number >= 0 && *number <= MAX_FRAMES;
}

/// Fills in an incident whose kind is set, and says whether the numbers suit it.
static bool take_numbers(CpIncident* incident, const double* numbers, size_t count) {
  switch (incident->kind) {
  case CP_INCIDENT_LOST:
    incident->n_lost = (uint64_t)numbers[0];
    return count == 1;
  case CP_INCIDENT_GAP:
    incident->gap_s = numbers[0];
    return count == 1;
  case CP_INCIDENT_SENT:
    incident->n_midi = count;
    for (size_t i = 0; i < MAX_NUMBERS; ++i) {
      incident->midi[i] = (uint8_t)fmin(numbers[i], UINT8_MAX);
    }
    return numbers[0] >= 0x80 && numbers[0] <= UINT8_MAX && fmax(numbers[1], numbers[2]) < 0x80;
  case CP_INCIDENT_LOCATE:
    incident->piece = (size_t)numbers[0] - 1;
    incident->quarter = numbers[1];
    return count == 2;
  case CP_INCIDENT_START:
    incident->count_in_bars = (int)fmin(numbers[0], CP_MAX_COUNT_IN_BARS);
    incident->bpm = numbers[1];
    return count == 2 && numbers[0] <= CP_MAX_COUNT_IN_BARS && numbers[1] <= MAX_BPM;
  default:
    return count == 0;
  }
}

static bool parse_line(char* line, CpIncident* incident) {
  char* rest = NULL;
  double frame = 0;
  const bool has_frame = parse_number(strtok_r(line, BLANKS, &rest), &frame);
  const char* const name = strtok_r(NULL, BLANKS, &rest);
  double numbers[MAX_NUMBERS] = {0};
  size_t count = 0;
  for (const char* word = NULL; (word = strtok_r(NULL, BLANKS, &rest));) {
    if (count == MAX_NUMBERS || !parse_number(word, &numbers[count++])) {
      return false;
    }
  }
  for (size_t kind = 0; has_frame && name && kind < sizeof WORDS / sizeof *WORDS; ++kind) {
    if (strcmp(name, WORDS[kind]) == 0) {
      *incident = (CpIncident){.kind = (CpIncidentKind)kind, .frame = (uint64_t)frame};
      return take_numbers(incident, numbers, count);
    }
  }
  return false;
}

static CpStatus add_line(char* line, const CpRepertoire* repertoire, CpJournal* journal,
                         CpError* error) {
  CpIncident incident;
  if (!line[strspn(line, BLANKS)]) {
    return CP_OK;
  }
  if (!parse_line(line, &incident)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "this is not a line that `live --record` writes");
  }
  if (incident.kind == CP_INCIDENT_LOCATE &&
      (incident.piece >= repertoire->count || incident.quarter > CP_MAX_QUARTERS)) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "the scores have no such place; give those that were played");
  }
  return cp_journal_add(journal, &incident) ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_journal_load(const char* path, const CpRepertoire* repertoire, CpJournal* journal,
                         CpError* error) {
  *journal = (CpJournal){0};
  CpTextFile file;
  CpStatus status = cp_text_file_read(path, MAX_BYTES, &file, error);
  for (char* line = NULL; status == CP_OK && (line = cp_text_file_next(&file));) {
    status = cp_text_file_blame(&file, add_line(line, repertoire, journal, error), error);
  }
  cp_text_file_clear(&file);
  return status;
}

void cp_journal_clear(CpJournal* journal) {
  free(journal->incidents);
  *journal = (CpJournal){0};
}
