#include "conduct/accompaniment/part.h"

#include "base/midi_keys.h"

#include <math.h>
#include <stdlib.h>

static const double SHORTEST_QUARTERS = 1.0 / 16; // For a note that is written with no length
static const double BEFORE_ALL = -1;              // Where default settings stand

enum {
  BLOCK_ITEMS = 256,
  // Controllers that set a numbered parameter mean nothing alone, so this many stay in force.
  PARAMETER_MESSAGES = 48,
  // A channel's settings are its controllers, and then these.
  KEY_PRESSURE = CP_MIDI_KEYS,
  PROGRAM = KEY_PRESSURE + 2, // In the order of their status bytes
  PRESSURE,
  BEND,
  PARAMETERS,
  SETTINGS = PARAMETERS + PARAMETER_MESSAGES,

  FIRST_MODE = 120, // Controllers from here on silence or reconfigure the synth
  RESET_CONTROLLERS = 121,
};

// At one place, notes end, then settings change in the file's order, then notes start.
enum {
  ORDER_OFF,
  ORDER_SETTING,
  ORDER_ON = INT32_MAX,
};

/// General MIDI's values at power-on, where they are not 0.
static const uint8_t DEFAULTS[CP_MIDI_KEYS] = {
    [7] = 100, [8] = 64,  [10] = 64, [11] = 127, [70] = 64, [71] = 64, [72] = 64, [73] = 64,
    [74] = 64, [75] = 64, [76] = 64, [77] = 64,  [78] = 64, [79] = 64, [91] = 40};

/// The settings that any piece changes.
typedef struct {
  bool of[CP_MIDI_CHANNELS][PARAMETERS + 1];
} Changed;

static int setting_of(int kind, int controller) {
  if (kind != CP_MESSAGE_CONTROLLER) {
    return PROGRAM + (kind - CP_MESSAGE_PROGRAM) / 16;
  }
  return cp_midi_is_of_parameter(controller) ? PARAMETERS : controller;
}

static void add(CpPlayedPart* part, double quarter, double until_quarter, uint32_t order,
                const int midi[CP_MAX_MIDI_BYTES]) {
  part->items[part->n_items++] = (CpPlayedMessage){
      quarter, until_quarter, order, {(uint8_t)midi[0], (uint8_t)midi[1], (uint8_t)midi[2]}};
}

static void add_setting(CpPlayedPart* part, double quarter, int status, int first, int second) {
  add(part, quarter, INFINITY, ORDER_SETTING + (uint32_t)part->n_items,
      (int[]){status, first, second});
}

/// So that a setting from later in the piece, or from another piece, does not outlast a jump.
static void add_defaults(CpPlayedPart* part, int channel, int program, const Changed* changed) {
  for (int controller = 0; controller < FIRST_MODE; ++controller) {
    if (changed->of[channel][controller]) {
      add_setting(part, BEFORE_ALL, CP_MESSAGE_CONTROLLER | channel, controller,
                  DEFAULTS[controller]);
    }
  }
  if (changed->of[channel][PRESSURE]) {
    add_setting(part, BEFORE_ALL, CP_MIDI_PRESSURE | channel, 0, 0);
  }
  if (changed->of[channel][BEND]) {
    add_setting(part, BEFORE_ALL, CP_MESSAGE_BEND | channel, 0, 64);
  }
  add_setting(part, BEFORE_ALL, CP_MESSAGE_PROGRAM | channel, program, 0);
}

static void add_settings(CpPlayedPart* part, const CpAccompaniment* piece, const Changed* changed) {
  const CpScore* const score = piece->score;
  bool is_played[CP_MIDI_CHANNELS] = {false};
  for (size_t i = 0; i < score->n_parts; ++i) {
    if (!piece->followed[i] && !is_played[score->parts[i].channel]) {
      is_played[score->parts[i].channel] = true;
      add_defaults(part, score->parts[i].channel, score->parts[i].program, changed);
    }
  }
  for (size_t i = 0; i < score->n_messages; ++i) {
    const CpPartMessage* const message = &score->messages[i];
    const int channel = score->parts[message->part].channel;
    const int setting = setting_of(message->kind, message->data[0]);
    const bool is_mode =
        setting >= FIRST_MODE && setting < CP_MIDI_KEYS && setting != RESET_CONTROLLERS;
    // The pedal of a pianist's followed hand also holds the notes of the other.
    if (is_played[channel] && !is_mode && !(piece->followed[message->part] && setting == PROGRAM)) {
      add_setting(part, message->quarter, message->kind | channel, message->data[0],
                  message->data[1]);
    }
  }
}

static void add_notes(CpPlayedPart* part, const CpAccompaniment* piece, const CpNote* notes,
                      size_t n_notes) {
  for (size_t i = 0; i < n_notes; ++i) {
    const CpNote* const note = &notes[i];
    const double length = note->duration_quarters > 0 ? note->duration_quarters : SHORTEST_QUARTERS;
    if (!piece->followed[note->part]) {
      const int channel = piece->score->parts[note->part].channel;
      add(part, note->quarter, note->quarter + length, ORDER_ON + (uint32_t)part->n_items,
          (int[]){CP_MIDI_NOTE_ON | channel, note->pitch, note->velocity});
    }
  }
}

static int compare_items(const void* first, const void* second) {
  const CpPlayedMessage* const a = first;
  const CpPlayedMessage* const b = second;
  if (a->quarter != b->quarter) {
    return a->quarter < b->quarter ? -1 : 1;
  }
  return (a->order > b->order) - (a->order < b->order);
}

/// A note that is struck again ends there, and the new one lasts for both. Of two that start
/// together one is left.
static void part_notes(CpPlayedPart* part) {
  CpPlayedMessage* latest[CP_MIDI_CHANNELS][CP_MIDI_KEYS] = {{NULL}};
  size_t n_kept = 0;
  for (size_t i = 0; i < part->n_items; ++i) {
    CpPlayedMessage item = part->items[i];
    if (cp_midi_kind(item.midi) == CP_MIDI_NOTE_ON) {
      CpPlayedMessage** const before = &latest[cp_midi_channel(item.midi)][item.midi[1]];
      if (*before && (*before)->quarter == item.quarter) {
        (*before)->until_quarter = fmax((*before)->until_quarter, item.until_quarter);
        continue;
      }
      if (*before) {
        item.until_quarter = fmax((*before)->until_quarter, item.until_quarter);
        (*before)->until_quarter = fmin((*before)->until_quarter, item.quarter);
      }
      *before = &part->items[n_kept];
    }
    part->items[n_kept++] = item;
  }
  part->n_items = n_kept;
}

/// Gives each note its note-off, and each setting the place where it is replaced.
static void add_ends(CpPlayedPart* part) {
  const CpPlayedMessage* next[CP_MIDI_CHANNELS][SETTINGS] = {{NULL}};
  int n_parameters[CP_MIDI_CHANNELS] = {0};
  for (size_t i = part->n_items; i-- > 0;) {
    CpPlayedMessage* const item = &part->items[i];
    const int channel = cp_midi_channel(item->midi);
    if (cp_midi_kind(item->midi) == CP_MIDI_NOTE_ON) {
      add(part, item->until_quarter, -INFINITY, ORDER_OFF,
          (int[]){CP_MIDI_NOTE_OFF | channel, item->midi[1], 0});
      continue;
    }
    int setting = setting_of(cp_midi_kind(item->midi), item->midi[1]);
    setting += setting == PARAMETERS ? n_parameters[channel]++ % PARAMETER_MESSAGES : 0;
    item->until_quarter = next[channel][setting] ? next[channel][setting]->quarter : INFINITY;
    next[channel][setting] = item;
  }
}

static bool init(CpPlayedPart* part, const CpAccompaniment* piece, const Changed* changed) {
  const CpScore* const score = piece->score;
  const size_t most = 2 * (score->n_notes + score->n_drum_notes) + score->n_messages +
                      (size_t)CP_MIDI_CHANNELS * PARAMETERS;
  *part = (CpPlayedPart){.items = malloc(most * sizeof(CpPlayedMessage)),
                         .block_until = calloc(most / BLOCK_ITEMS + 1, sizeof(double))};
  if (!part->items || !part->block_until) {
    return false;
  }
  add_settings(part, piece, changed);
  add_notes(part, piece, score->notes, score->n_notes);
  add_notes(part, piece, score->drum_notes, score->n_drum_notes);
  qsort(part->items, part->n_items, sizeof(CpPlayedMessage), compare_items);
  part_notes(part);
  add_ends(part);
  qsort(part->items, part->n_items, sizeof(CpPlayedMessage), compare_items);
  for (size_t i = 0; i < part->n_items; ++i) {
    double* const until = &part->block_until[i / BLOCK_ITEMS];
    *until = fmax(*until, part->items[i].until_quarter);
  }
  return true;
}

bool cp_played_parts_init(CpPlayedPart* parts, const CpAccompaniment* pieces, size_t n_pieces) {
  Changed changed = {{{false}}};
  for (size_t piece = 0; piece < n_pieces; ++piece) {
    const CpScore* const score = pieces[piece].score;
    for (size_t i = 0; i < score->n_messages; ++i) {
      const CpPartMessage* const message = &score->messages[i];
      changed.of[score->parts[message->part].channel][setting_of(message->kind, message->data[0])] =
          true;
    }
  }
  bool has_memory = true;
  for (size_t piece = 0; piece < n_pieces && has_memory; ++piece) {
    has_memory = init(&parts[piece], &pieces[piece], &changed);
  }
  return has_memory;
}

void cp_played_part_clear(CpPlayedPart* part) {
  free(part->items);
  free(part->block_until);
}

size_t cp_played_part_in_force(const CpPlayedPart* part, size_t from, size_t end, double quarter) {
  while (from < end && part->items[from].until_quarter <= quarter) {
    const size_t block = from / BLOCK_ITEMS;
    from = part->block_until[block] > quarter ? from + 1 : (block + 1) * BLOCK_ITEMS;
  }
  return from < end ? from : end;
}
