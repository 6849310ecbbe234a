// The accompanist: the conductor's events in, the parts that are not followed out, as MIDI.
//
// It reads no clock, and all but _new and _free are real-time safe. A driver repeats:
//
//     while (cp_conductor_advance(conductor, now, &event)) {
//       while (cp_accompanist_advance(accompanist, event.frame, &message)) { send(&message); }
//       cp_accompanist_hear(accompanist, &event);
//     }
//     while (cp_accompanist_advance(accompanist, now, &message)) { send(&message); }
#ifndef COLLAPARTE_ACCOMPANIST_H
#define COLLAPARTE_ACCOMPANIST_H

#include "collaparte/conductor.h"

CP_BEGIN_DECLS

/// One piece of the repertoire.
typedef struct {
  const CpScore* score; ///< With all its parts
  const bool* followed; ///< For each part, whether the soloist plays it
} CpAccompaniment;

typedef struct {
  int transpose; ///< As in CpFollowerOptions. It moves all but the drums, less its whole octaves
} CpAccompanistOptions;

typedef struct CpAccompanist CpAccompanist;

/// The pieces are in the conductor's order. It copies what it needs of them.
CP_API CpStatus cp_accompanist_new(const CpAccompaniment* pieces, size_t n_pieces,
                                   const CpAccompanistOptions* options, CpAccompanist** accompanist,
                                   CpError* error);
CP_API void cp_accompanist_free(CpAccompanist* accompanist);

/// Makes it play note by note with the conductor's soloist, and not to the smooth clock: on the
/// beat where they are predictable, and otherwise as soon as they are heard. It then holds its
/// chord when the clock stops for them, follows their loudness, and takes the key that they are
/// found in. Call it once, after cp_conductor_accompany() and before either is driven; from then on
/// each needs the other.
CP_API void cp_accompanist_join(CpAccompanist* accompanist, CpConductor* conductor);

/// Makes a joined accompanist a guide, whose parts are the soloist's own. While it `sounds`, it
/// softly plays each of their notes when that is expected, and does not wait to hear it.
CP_API void cp_accompanist_guide(CpAccompanist* accompanist, bool sounds);

/// It strikes no note at or after a place, which at first is INFINITY.
CP_API void cp_accompanist_end_at(CpAccompanist* accompanist, double quarter);

/// Takes the conductor's next event, of any kind. Stop ends every note and lifts every pedal, so
/// cp_conductor_finish() leaves nothing sounding.
CP_API void cp_accompanist_hear(CpAccompanist* accompanist, const CpClockEvent* event);

/// Gives the next message before `frame` and returns true, or returns false. Messages come in order
/// of time.
CP_API bool cp_accompanist_advance(CpAccompanist* accompanist, uint64_t frame,
                                   CpMidiMessage* message);

CP_END_DECLS

#endif
