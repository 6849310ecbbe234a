// What befalls a performance beside its sound. A live run and its replay both pass these on through
// the calls below, which is why they agree.
#ifndef COLLAPARTE_IO_INCIDENT_H
#define COLLAPARTE_IO_INCIDENT_H

#include "collaparte/accompanist.h"
#include "collaparte/cues.h"

typedef enum {
  CP_INCIDENT_LOST, ///< The follower never heard `n_lost` frames
  CP_INCIDENT_GAP,  ///< The show waited for `gap_s`, which take no frames
  CP_INCIDENT_SENT, ///< The accompanist sent `midi`

  // Orders, which mean what the conductor's calls of these names do.
  CP_INCIDENT_LOCATE,
  CP_INCIDENT_START,
  CP_INCIDENT_HOLD,
  CP_INCIDENT_RESUME,
  CP_INCIDENT_FINISH,
} CpIncidentKind;

typedef struct {
  CpIncidentKind kind;
  uint64_t frame;
  union {
    uint64_t n_lost;
    double gap_s;
    struct {
      uint8_t midi[CP_MAX_MIDI_BYTES];
      size_t n_midi;
    };
    struct { // To locate
      size_t piece;
      double quarter;
    };
    struct { // To start
      int count_in_bars;
      double bpm;
    };
  };
} CpIncident;

/// Call it before the first hop that ends after the incident's frame.
void cp_incident_tell_follower(const CpIncident* incident, CpFollower* follower);

/// The prompter may be NULL. Real-time safe.
void cp_incident_tell_conductor(const CpIncident* incident, CpConductor* conductor,
                                CpPrompter* prompter);

#endif
