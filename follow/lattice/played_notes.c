#include "follow/lattice/played_notes.h"

#include "gpu/pitch_net/formulas.h"

static const float CERTAIN_LOGIT = 16;

void cp_played_notes_hop(CpSentNotes* notes, uint64_t frame, CpPitchEvidence* pitches) {
  const CpSent* const keys = cp_sent_notes_hop(notes, frame);
  const CpKeys held = cp_sent_notes_held(notes);
  *pitches = (CpPitchEvidence){.music = 1};
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    const uint64_t struck = keys->struck[pitch];
    const int age_class = struck ? cp_net_class_of((float)__builtin_ctzll(struck)) : CP_NET_HELD;
    const bool is_on = age_class < CP_NET_HELD || held & cp_key(pitch + CP_NET_LOWEST_PITCH);
    pitches->outputs[is_on ? age_class : CP_NET_OFF][pitch] = CERTAIN_LOGIT;
  }
}
