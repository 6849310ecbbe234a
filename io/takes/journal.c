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
    [CP_COMMAND_LOST] = "lost",     [CP_COMMAND_GAP] = "gap",       [CP_COMMAND_DISCOUNT] = "sent",
    [CP_COMMAND_LOCATE] = "locate", [CP_COMMAND_START] = "start",   [CP_COMMAND_HOLD] = "hold",
    [CP_COMMAND_RESUME] = "resume", [CP_COMMAND_FINISH] = "finish", [CP_COMMAND_PLAY] = "played",
};

void cp_journal_put(FILE* stream, const CpCommand* command) {
  fprintf(stream, "%ju %s", (uintmax_t)command->frame, WORDS[command->kind]);
  if (command->kind == CP_COMMAND_LOST) {
    fprintf(stream, " %ju", (uintmax_t)command->n_lost);
  } else if (command->kind == CP_COMMAND_GAP) {
    fprintf(stream, " %.17g", command->gap_s);
  } else if (command->kind == CP_COMMAND_LOCATE) {
    fprintf(stream, " %zu %.17g", command->piece + 1, command->quarter);
  } else if (command->kind == CP_COMMAND_START) {
    fprintf(stream, " %d %.17g", command->count_in_bars, command->bpm);
  }
  const bool has_midi = command->kind == CP_COMMAND_DISCOUNT || command->kind == CP_COMMAND_PLAY;
  for (size_t i = 0; has_midi && i < command->n_midi; ++i) {
    fprintf(stream, " %d", command->midi[i]);
  }
  fputc('\n', stream);
}

bool cp_journal_add(CpJournal* journal, const CpCommand* command) {
  if (!CP_GROW(journal->commands, journal->room, journal->count + 1)) {
    return false;
  }
  journal->commands[journal->count++] = *command;
  return true;
}

static bool parse_number(const char* word, double* number) {
  char* end = NULL;
  *number = strtod(word, &end);
  return !*end && *number >= 0 && *number <= MAX_FRAMES;
}

/// Fills in a command whose kind is set, and says whether the numbers suit it.
static bool take_numbers(CpCommand* command, const double* numbers, size_t count) {
  switch (command->kind) {
  case CP_COMMAND_LOST:
    command->n_lost = (uint64_t)numbers[0];
    return count == 1;
  case CP_COMMAND_GAP:
    command->gap_s = numbers[0];
    return count == 1;
  case CP_COMMAND_DISCOUNT:
  case CP_COMMAND_PLAY:
    command->n_midi = count;
    for (size_t i = 0; i < MAX_NUMBERS; ++i) {
      command->midi[i] = (uint8_t)fmin(numbers[i], UINT8_MAX);
    }
    return numbers[0] >= 0x80 && numbers[0] <= UINT8_MAX && fmax(numbers[1], numbers[2]) < 0x80;
  case CP_COMMAND_LOCATE:
    command->piece = (size_t)numbers[0] - 1;
    command->quarter = numbers[1];
    return count == 2;
  case CP_COMMAND_START:
    command->count_in_bars = (int)fmin(numbers[0], CP_MAX_COUNT_IN_BARS);
    command->bpm = numbers[1];
    return count == 2 && numbers[0] <= CP_MAX_COUNT_IN_BARS && numbers[1] <= MAX_BPM;
  default:
    return count == 0;
  }
}

static bool parse_line(char* line, CpCommand* command) {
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
      *command = (CpCommand){.kind = (CpCommandKind)kind, .frame = (uint64_t)frame};
      return take_numbers(command, numbers, count);
    }
  }
  return false;
}

static CpStatus add_line(char* line, const CpRepertoire* repertoire, CpJournal* journal,
                         CpError* error) {
  CpCommand command;
  if (!line[strspn(line, BLANKS)]) {
    return CP_OK;
  }
  if (!parse_line(line, &command)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "this is not a line that `live --record` writes");
  }
  if (command.kind == CP_COMMAND_LOCATE &&
      (command.piece >= repertoire->count || command.quarter > CP_MAX_QUARTERS)) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "the scores have no such place; give those that were played");
  }
  return cp_journal_add(journal, &command) ? CP_OK : CP_OUT_OF_MEMORY(error);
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
  free(journal->commands);
  *journal = (CpJournal){0};
}
