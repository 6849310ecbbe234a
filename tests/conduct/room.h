// The closed loop: the accompaniment goes through FluidSynth into the microphone, beside the
// soloist, and the real follower hears both. It is offline and deterministic.
#ifndef COLLAPARTE_TESTS_CONDUCT_ROOM_H
#define COLLAPARTE_TESTS_CONDUCT_ROOM_H

#include "tests/conduct/duet.h"
#include "tests/support/sound.h"

enum {
  CP_ROOM_RATE = 32000
};

/// Zero is a dry room with no delay, in which the accompaniment is as loud as the soloist.
typedef struct {
  const char* sound_font; ///< TimGM6mb by default
  double delay_s;         ///< From a message to its sound at the microphone
  double lead_s;          ///< The conductor's
  bool is_hall;           ///< With about two seconds of reverberation
  double leak_db;         ///< The accompaniment's RMS level over the soloist's; -INFINITY for none
  bool is_untold;         ///< The follower is not told what was sent
  CpDevice device;
} CpRoom;

/// A synthetic soloist on a General MIDI program.
CpSound cp_room_render(const CpPerformance* take, int program, CpRoom room);

/// A duet whose engine hears the room.
CpDuet* cp_room_duet(const CpScore* score, CpRoom room);

/// Plays such a duet for as long as the soloist's sound lasts.
void cp_room_play(CpDuet* duet, const CpSound* soloist, CpRoom room);

#endif
