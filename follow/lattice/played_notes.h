// The pitch evidence of notes that are played on a MIDI instrument.
#ifndef COLLAPARTE_FOLLOW_LATTICE_PLAYED_NOTES_H
#define COLLAPARTE_FOLLOW_LATTICE_PLAYED_NOTES_H

#include "follow/lattice/sent_notes.h"

/// Moves on by the hop that ends at `frame`. At least one message must have been added.
void cp_played_notes_hop(CpSentNotes* notes, uint64_t frame, CpPitchEvidence* pitches);

#endif
