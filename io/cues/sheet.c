#include "io/cues/sheet.h"

#include "base/error.h"
#include "base/grow.h"
#include "base/midi.h"
#include "io/cues/line.h"
#include "io/text_file.h"

#include <stdlib.h>
#include <string.h>

// States are numbered by channel and controller, then by channel for programs, then by address.
enum {
  N_CONTROLLERS = 128,
  FIRST_PROGRAM_STATE = 1 + CP_MIDI_CHANNELS * N_CONTROLLERS,
  FIRST_OSC_STATE = FIRST_PROGRAM_STATE + CP_MIDI_CHANNELS,
};
_Static_assert(FIRST_OSC_STATE + CP_MAX_CUE_LINES <= UINT16_MAX, "each line may have a state");

typedef struct {
  const CpRepertoire* repertoire;
  CpCueSheet* sheet;
  CpPlaceIndex** places; ///< For each piece, once a line needs it
  size_t n_marks;
  size_t piece;
  bool has_piece; ///< Whether it is known which piece the lines are for
  CpCueLine line;
  uint16_t state;         ///< The line's
  const char** addresses; ///< Of the states so far, in their packets
  size_t n_addresses;
} Reader;

/// Puts a message first among the sheet's packets.
static CpStatus add_packet(CpCueSheet* sheet, const char* address, lo_message arguments,
                           CpError* error) {
  const size_t size = lo_message_length(arguments, address);
  CpOscPacket* const packet = malloc(sizeof *packet + size);
  if (!packet) {
    return CP_OUT_OF_MEMORY(error);
  }
  *packet = (CpOscPacket){.next = sheet->packets, .size = size};
  lo_message_serialise(arguments, address, packet->bytes, NULL);
  sheet->packets = packet;
  return CP_OK;
}

static CpStatus add_cue(CpCueSheet* sheet, CpCue cue, uint16_t state, CpError* error) {
  size_t n_states = sheet->count;
  const CpStatus status = CP_APPEND(sheet->states, n_states, state, error);
  return status == CP_OK ? CP_APPEND(sheet->cues, sheet->count, cue, error) : status;
}

static CpStatus add_mark(CpCueSheet* sheet, size_t piece, const CpMarker* mark, CpError* error) {
  lo_message arguments = lo_message_new();
  const CpStatus status = arguments && lo_message_add_string(arguments, mark->text) == 0
                              ? add_packet(sheet, "/collaparte/cue", arguments, error)
                              : CP_OUT_OF_MEMORY(error);
  lo_message_free(arguments);
  const CpCue cue = {.piece = piece, .quarter = mark->quarter, .data = sheet->packets};
  return status == CP_OK ? add_cue(sheet, cue, 0, error) : status;
}

/// In the meter of the bar that holds `quarter`.
static CpCueSpan to_span(const CpScore* score, CpCueTime time, double quarter) {
  const CpBar* const bar = cp_score_bar_at(score, quarter);
  return (CpCueSpan){(time.bars * bar->beats + time.beats) * 4 / bar->beat_type, time.seconds};
}

static CpStatus add_place(void* context, double quarter, CpError* error) {
  const Reader* const reader = context;
  const CpCueLine* const line = &reader->line;
  const CpScore* const score = reader->repertoire->scores[reader->piece];
  if (reader->sheet->count - reader->n_marks == CP_MAX_FILE_CUES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a file may make at most %d cues, counting each pass",
                   CP_MAX_FILE_CUES);
  }
  const double just_before = quarter - 1.0 / CP_TICKS_PER_QUARTER;
  const CpCue cue = {.piece = reader->piece,
                     .quarter = quarter,
                     .early = to_span(score, line->early, just_before),
                     .midi = {line->midi[0], line->midi[1], line->midi[2]},
                     .n_midi = line->n_midi,
                     .length = to_span(score, line->length, quarter),
                     .data = line->address ? reader->sheet->packets : NULL};
  return add_cue(reader->sheet, cue, reader->state, error);
}

static CpStatus refuse_piece(const CpRepertoire* repertoire, const char* cause, CpError* error) {
  cp_explain(error, "%s; the pieces are ", cause);
  for (size_t i = 0; i < repertoire->count; ++i) {
    cp_explain_more(error, "%s'%s'", i ? ", " : "", repertoire->names[i]);
  }
  return CP_ERR_FORMAT;
}

static CpStatus choose_piece(Reader* reader, CpWords* words, CpError* error) {
  const CpRepertoire* const repertoire = reader->repertoire;
  if (!repertoire->names) {
    return CP_FAIL(error, CP_ERR_FORMAT, "'piece' needs a folder of scores, or several");
  }
  const char* const name = cp_words_take(words).text;
  for (size_t i = 0; i < repertoire->count && words->next == words->count; ++i) {
    if (strcmp(repertoire->names[i], name) == 0) {
      reader->piece = i;
      reader->has_piece = true;
      return CP_OK;
    }
  }
  return refuse_piece(repertoire, "no such piece (a name of several words needs quotes)", error);
}

static CpStatus find_state(Reader* reader, CpError* error) {
  const CpCueLine* const line = &reader->line;
  if (!line->address) {
    const int channel = cp_midi_channel(line->midi);
    reader->state = (uint16_t)(cp_midi_kind(line->midi) == CP_MESSAGE_PROGRAM
                                   ? FIRST_PROGRAM_STATE + channel
                                   : 1 + channel * N_CONTROLLERS + line->midi[1]);
    return CP_OK;
  }
  size_t i = 0;
  while (i < reader->n_addresses && strcmp(reader->addresses[i], line->address) != 0) {
    ++i;
  }
  reader->state = (uint16_t)(FIRST_OSC_STATE + i);
  const char* const kept = (const char*)reader->sheet->packets->bytes;
  return i < reader->n_addresses ? CP_OK
                                 : CP_APPEND(reader->addresses, reader->n_addresses, kept, error);
}

static CpStatus read_cue(Reader* reader, CpWords* words, CpError* error) {
  CpCueSheet* const sheet = reader->sheet;
  if (!reader->has_piece) {
    return refuse_piece(reader->repertoire, "a line 'piece NAME' must come first", error);
  }
  if (sheet->n_midi + sheet->n_osc == CP_MAX_CUE_LINES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a file may have at most %d lines of cues",
                   CP_MAX_CUE_LINES);
  }
  lo_message arguments = lo_message_new();
  CpStatus status = arguments ? cp_cue_line_parse(words, &reader->line, arguments, error)
                              : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK && reader->line.address) {
    status = add_packet(sheet, reader->line.address, arguments, error);
  }
  lo_message_free(arguments);
  reader->state = 0;
  if (status == CP_OK && reader->line.is_state) {
    status = find_state(reader, error);
  }
  *(reader->line.address ? &sheet->n_osc : &sheet->n_midi) += 1;
  CpPlaceIndex** const places = &reader->places[reader->piece];
  if (status == CP_OK && !*places) {
    status = cp_place_index_new(reader->repertoire->scores[reader->piece], places, error);
  }
  const CpCueLine* const line = &reader->line;
  return status ? status
                : cp_place_index_find(*places, line->place, line->movement, line->pass, add_place,
                                      reader, error);
}

static CpStatus read_line(Reader* reader, const char* line, CpError* error) {
  CpWords words;
  const CpStatus status = cp_words_split(line, &words, error);
  if (status != CP_OK || words.count == 0) {
    return status;
  }
  return cp_words_take_if(&words, "piece") ? choose_piece(reader, &words, error)
                                           : read_cue(reader, &words, error);
}

static CpStatus read_file(const char* path, Reader* reader, CpError* error) {
  reader->places = (CpPlaceIndex**)calloc(reader->repertoire->count + 1, sizeof(CpPlaceIndex*));
  if (!reader->places) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpTextFile file;
  CpStatus status = cp_text_file_read(path, CP_MAX_CUE_FILE_BYTES, &file, error);
  for (const char* line; status == CP_OK && (line = cp_text_file_next(&file));) {
    status = cp_text_file_blame(&file, read_line(reader, line, error), error);
  }
  cp_text_file_clear(&file);
  for (size_t i = 0; i < reader->repertoire->count; ++i) {
    cp_place_index_free(reader->places[i]);
  }
  free((void*)reader->places);
  free((void*)reader->addresses);
  return status;
}

CpStatus cp_cue_sheet_load(const char* path, const CpRepertoire* repertoire, CpCueSheet* sheet,
                           CpError* error) {
  *sheet = (CpCueSheet){0};
  CpStatus status = CP_OK;
  for (size_t piece = 0; piece < repertoire->count; ++piece) {
    const CpScore* const score = repertoire->scores[piece];
    for (size_t i = 0; i < score->n_markers && status == CP_OK; ++i) {
      status = add_mark(sheet, piece, &score->markers[i], error);
    }
  }
  Reader reader = {.repertoire = repertoire,
                   .sheet = sheet,
                   .n_marks = sheet->count,
                   .has_piece = repertoire->count == 1};
  return status == CP_OK && path ? read_file(path, &reader, error) : status;
}

void cp_cue_sheet_replace(CpCueSheet* sheet, CpCueSheet newer) {
  CpOscPacket** end = &newer.packets;
  while (*end) {
    end = &(*end)->next;
  }
  *end = sheet->packets;
  sheet->packets = NULL;
  cp_cue_sheet_clear(sheet);
  *sheet = newer;
}

void cp_cue_sheet_clear(CpCueSheet* sheet) {
  while (sheet->packets) {
    CpOscPacket* const packet = sheet->packets;
    sheet->packets = packet->next;
    free(packet);
  }
  free(sheet->cues);
  free(sheet->states);
  *sheet = (CpCueSheet){0};
}
