#include "follow/lattice/played_notes.h"

#include "gpu/pitch_net/formulas.h"

#include <limits.h>
#include <stdlib.h>

static const float IMPOSSIBLE_LOGIT = -16;
static const float PEDALLED_LOGIT = -1.5F; // Such a note may be of the last harmony
static const float RAGGEDNESS = 0.8F;      // The fall in the log chance for each hop of error

// A note's age is blurred, since the notes of a chord are never quite together.
static void put_attack(CpPitchEvidence* pitches, int pitch, int age_hops) {
  float chances[CP_NET_HELD] = {0};
  for (int age = 0; cp_net_class_of((float)age) < CP_NET_HELD; ++age) {
    chances[cp_net_class_of((float)age)] += cp_exp(-RAGGEDNESS * (float)abs(age - age_hops));
  }
  for (int age_class = 0; age_class < CP_NET_HELD; ++age_class) {
    pitches->outputs[age_class][pitch] = cp_log(chances[age_class]);
  }
  pitches->outputs[CP_NET_OFF][pitch] = IMPOSSIBLE_LOGIT;
}

void cp_played_notes_hop(CpSentNotes* notes, uint64_t frame, CpPitchEvidence* pitches) {
  const CpSent* const keys = cp_sent_notes_hop(notes, frame);
  const CpKeys down = cp_sent_notes_held(notes, false);
  const CpKeys held = cp_sent_notes_held(notes, true);
  *pitches = (CpPitchEvidence){.music = down || keys->any_struck, .is_exact = true};
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    const CpKeys key = cp_key(pitch + CP_NET_LOWEST_PITCH);
    for (int age_class = 0; age_class <= CP_NET_HELD; ++age_class) {
      pitches->outputs[age_class][pitch] = IMPOSSIBLE_LOGIT;
    }
    const int age_hops = keys->struck[pitch] ? __builtin_ctzll(keys->struck[pitch]) : INT_MAX;
    if (cp_net_class_of((float)age_hops) < CP_NET_HELD) {
      put_attack(pitches, pitch, age_hops);
    } else if (held & key) {
      pitches->outputs[CP_NET_HELD][pitch] = down & key ? -IMPOSSIBLE_LOGIT : PEDALLED_LOGIT;
    }
  }
}
