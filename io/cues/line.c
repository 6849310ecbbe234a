#include "io/cues/line.h"

#include "base/error.h"
#include "base/midi.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum {
  DEFAULT_VELOCITY = 100,
  MAX_TIME = 600, ///< In any unit but milliseconds
};

typedef struct {
  CpWords* words;
  CpCueLine* line;
  lo_message arguments;
  CpError* error;
} Parser;

static CpStatus expected(const Parser* parser, const char* what, CpWord found) {
  return *found.text || found.is_quoted
             ? CP_FAIL(parser->error, CP_ERR_FORMAT, "expected %s, not '%s'", what, found.text)
             : CP_FAIL(parser->error, CP_ERR_FORMAT, "expected %s at the end of the line", what);
}

static bool is_whole(const char* text, int min, int max, int* value) {
  double number = 0;
  const char* const rest = cp_words_number(text, &number);
  const bool is_valid = rest && !*rest && !strchr(text, '.') && number >= min && number <= max;
  *value = is_valid ? (int)number : 0;
  return is_valid;
}

static CpStatus take_whole(Parser* parser, const char* name, int min, int max, int* value) {
  const CpWord word = cp_words_take(parser->words);
  char what[64];
  snprintf(what, sizeof what, "a %s from %d to %d", name, min, max);
  return is_whole(word.text, min, max, value) ? CP_OK : expected(parser, what, word);
}

/// A MIDI data byte, which people count from `first`.
static CpStatus take_byte(Parser* parser, const char* name, int min, int first, uint8_t* byte) {
  int value = 0;
  const CpStatus status = take_whole(parser, name, min, 127 + first, &value);
  *byte = (uint8_t)(value - first);
  return status;
}

static void take_place(Parser* parser) {
  CpCueLine* const line = parser->line;
  if (cp_words_take_if(parser->words, "movement")) { // Its start; the word is read again as a part
    parser->words->next -= 1;
    if (isdigit((unsigned char)*parser->words->items[parser->words->next + 1].text)) {
      return;
    }
  }
  const CpWord word = cp_words_take(parser->words);
  snprintf(line->place, sizeof line->place, "%s%s", word.is_quoted ? "mark:" : "", word.text);
}

/// A number and its unit, with or without a space between them.
static CpStatus take_time(Parser* parser, CpCueTime* time) {
  static const struct {
    const char* name;
    CpCueTime one;
  } units[] = {
      {"bar", {.bars = 1}},       {"bars", {.bars = 1}},       {"beat", {.beats = 1}},
      {"beats", {.beats = 1}},    {"s", {.seconds = 1}},       {"sec", {.seconds = 1}},
      {"second", {.seconds = 1}}, {"seconds", {.seconds = 1}}, {"ms", {.seconds = 0.001}},
  };
  CpWord word = cp_words_take(parser->words);
  double count = 0;
  const char* const rest = cp_words_number(word.text, &count);
  const char* unit = rest ? rest : "";
  if (rest && !*rest) {
    word = cp_words_take(parser->words);
    unit = word.text;
  }
  for (size_t i = 0; i < sizeof units / sizeof *units; ++i) {
    const CpCueTime one = units[i].one;
    if (strcasecmp(unit, units[i].name) == 0) {
      *time = (CpCueTime){count * one.bars, count * one.beats, count * one.seconds};
      return count >= 0 && time->bars + time->beats + time->seconds <= MAX_TIME
                 ? CP_OK
                 : CP_FAIL(parser->error, CP_ERR_FORMAT,
                           "a time must be from 0 to %d bars, beats or seconds", MAX_TIME);
    }
  }
  return expected(parser, "a time such as 2 beats, 1 bar, 1.5 s or 200 ms", word);
}

bool cp_parse_pitch_name(const char* name, int* pitch) {
  static const char scale[] = "C D EF G A B";
  const char* const step = isalpha((unsigned char)*name) ? strchr(scale, toupper(*name)) : NULL;
  if (!step) {
    return false;
  }
  const int accidental = (name[1] == '#') - (name[1] == 'b');
  int octave = 0;
  const bool has_octave = is_whole(name + 1 + (accidental != 0), -1, 9, &octave);
  *pitch = 12 * (octave + 1) + (int)(step - scale) + accidental;
  return has_octave && *pitch >= 0 && *pitch <= 127;
}

static CpStatus take_note(Parser* parser) {
  const CpWord word = cp_words_take(parser->words);
  int pitch = 0;
  if (!is_whole(word.text, 0, 127, &pitch) && !cp_parse_pitch_name(word.text, &pitch)) {
    return expected(parser, "a note such as C4, F#3 or Bb5, or a number from 0 to 127", word);
  }
  memcpy(parser->line->midi, (uint8_t[]){CP_MIDI_NOTE_ON, (uint8_t)pitch, DEFAULT_VELOCITY}, 3);
  parser->line->n_midi = 3;
  parser->line->length.beats = 1;
  return CP_OK;
}

/// Takes the words that are arguments, each typed by how it is written.
static CpStatus take_arguments(Parser* parser) {
  CpWords* const words = parser->words;
  for (int failure = 0; !failure;) {
    const CpWord word = words->items[words->next];
    double number = 0;
    const char* const rest = cp_words_number(word.text, &number);
    int whole = 0;
    if (cp_words_take_if(words, "true")) {
      failure = lo_message_add_true(parser->arguments);
    } else if (cp_words_take_if(words, "false")) {
      failure = lo_message_add_false(parser->arguments);
    } else if (word.is_quoted) {
      failure = lo_message_add_string(parser->arguments, cp_words_take(words).text);
    } else if (!rest) {
      return CP_OK;
    } else if (is_whole(cp_words_take(words).text, INT32_MIN, INT32_MAX, &whole)) {
      failure = lo_message_add_int32(parser->arguments, whole);
    } else if (!*rest && strchr(word.text, '.') && fabs(number) <= FLT_MAX) {
      failure = lo_message_add_float(parser->arguments, (float)number);
    } else {
      return expected(parser, "a 32-bit number such as 3 or 0.5, or \"text\" in quotes", word);
    }
  }
  return CP_OUT_OF_MEMORY(parser->error);
}

static CpStatus take_message(Parser* parser) {
  CpWords* const words = parser->words;
  CpCueLine* const line = parser->line;
  if (cp_words_take_if(words, "note")) {
    return take_note(parser);
  }
  if (cp_words_take_if(words, "program")) {
    line->midi[0] = CP_MESSAGE_PROGRAM;
    line->n_midi = 2;
    return take_byte(parser, "program", 1, 1, &line->midi[1]);
  }
  if (cp_words_take_if(words, "cc")) {
    line->midi[0] = CP_MESSAGE_CONTROLLER;
    line->n_midi = 3;
    const CpStatus status = take_byte(parser, "controller", 0, 0, &line->midi[1]);
    return status == CP_OK ? take_byte(parser, "value", 0, 0, &line->midi[2]) : status;
  }
  const bool is_osc = cp_words_take_if(words, "osc");
  const CpWord word = cp_words_take(words);
  if (*word.text != '/') {
    return expected(parser,
                    is_osc ? "an OSC address such as /lights/scene"
                           : "osc, note, cc or program (a mark of several words needs quotes)",
                    word);
  }
  line->address = word.text;
  return take_arguments(parser);
}

/// Takes the next part of the line. They may come in any order, but MIDI's details after it.
static CpStatus take_part(Parser* parser) {
  CpWords* const words = parser->words;
  CpCueLine* const line = parser->line;
  if (cp_words_take_if(words, "early")) {
    return take_time(parser, &line->early);
  }
  if (cp_words_take_if(words, "state")) {
    line->is_state = true;
    return CP_OK;
  }
  if (cp_words_take_if(words, "movement")) {
    return take_whole(parser, "movement", 1, CP_MAX_BARS, &line->movement);
  }
  if (cp_words_take_if(words, "pass") || cp_words_take_if(words, "verse")) {
    return take_whole(parser, "pass", 1, CP_MAX_BARS, &line->pass);
  }
  if (!line->address && !line->n_midi) {
    return take_message(parser);
  }
  if (line->n_midi && cp_words_take_if(words, "channel")) {
    int channel = 1;
    const CpStatus status = take_whole(parser, "channel", 1, 16, &channel);
    line->midi[0] = (uint8_t)(cp_midi_kind(line->midi) | ((channel - 1) & 0x0F));
    return status;
  }
  const bool is_note = cp_midi_kind(line->midi) == CP_MIDI_NOTE_ON;
  if (is_note && cp_words_take_if(words, "velocity")) {
    return take_byte(parser, "velocity", 1, 0, &line->midi[2]);
  }
  if (is_note && cp_words_take_if(words, "length")) {
    return take_time(parser, &line->length);
  }
  const char* const midi =
      is_note ? "channel, velocity, length, early or pass" : "channel, state, early or pass";
  return expected(parser,
                  line->address ? "a number, \"text\" in quotes, state, early or pass" : midi,
                  cp_words_take(words));
}

CpStatus cp_cue_line_parse(CpWords* words, CpCueLine* line, lo_message arguments, CpError* error) {
  *line = (CpCueLine){0};
  Parser parser = {words, line, arguments, error};
  take_place(&parser);
  CpStatus status = CP_OK;
  while (status == CP_OK && (words->next < words->count || (!line->address && !line->n_midi))) {
    status = take_part(&parser);
  }
  if (status == CP_OK && line->is_state && cp_midi_kind(line->midi) == CP_MIDI_NOTE_ON) {
    return CP_FAIL(error, CP_ERR_FORMAT, "a note ends, so only osc, cc or program can be a state");
  }
  return status;
}
