// What the engine does for someone who practises: it goes round a loop, and gives the starting
// note. For the audio thread, and real-time safe.
#ifndef COLLAPARTE_ENGINE_PRACTICE_H
#define COLLAPARTE_ENGINE_PRACTICE_H

#include "collaparte/engine.h"

#include <stdatomic.h>

typedef struct {
  // Written by any thread.
  _Atomic double tempo_scale; ///< 0 stands for the going tempo
  atomic_size_t tempo_piece;  ///< The scale holds in this one alone
  atomic_bool has_new_tempo;
  _Atomic double own_tempo_scale; ///< The conductor's, as of the last command
  _Atomic double loop_from_quarter, loop_to_quarter;
  atomic_size_t loop_piece;
  atomic_int loop_count_in_bars, lead_in_bars;
  atomic_bool has_guide;

  // The audio thread's own.
  CpCommand located; ///< The last command to locate
  bool is_in_loop;   ///< The player or the clock has been inside it since then
  uint8_t note[CP_MAX_MIDI_BYTES];
  uint64_t note_frame; ///< When the starting note began, plus one; or 0 once it is over
  bool has_start;
  CpCommand start; ///< Waits for the note to be over
} CpPractice;

/// Takes a command that is a setting, and says whether it was one. For any thread.
bool cp_practice_set(CpEngine* engine, const CpCommand* command);

/// The tempo at which to start from a place, or 0 for the going one. For any thread.
double cp_practice_bpm(const CpEngine* engine, size_t piece, double quarter);

bool cp_practice_loops(const CpEngine* engine);

/// Where the accompaniment must end: with the loop, or at INFINITY.
double cp_practice_end_quarter(const CpEngine* engine);

/// Obeys a user's command, now or after the starting note.
void cp_practice_command(CpEngine* engine, const CpCommand* command);

/// Does what has fallen due by the engine's frame.
void cp_practice_run(CpEngine* engine);

#endif
