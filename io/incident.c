#include "io/incident.h"

#include <string.h>

void cp_incident_tell_follower(const CpIncident* incident, CpFollower* follower) {
  if (incident->kind == CP_INCIDENT_LOST) {
    cp_follower_skip(follower, incident->n_lost);
  } else if (incident->kind == CP_INCIDENT_GAP) {
    cp_follower_miss(follower, incident->gap_s);
  } else if (incident->kind == CP_INCIDENT_LOCATE) {
    cp_follower_locate_piece(follower, incident->piece, incident->quarter, 0);
  } else if (incident->kind == CP_INCIDENT_SENT) {
    CpMidiMessage message = {.frame = incident->frame, .n_midi = incident->n_midi};
    memcpy(message.midi, incident->midi, sizeof message.midi);
    cp_follower_discount(follower, &message);
  }
}

void cp_incident_tell_conductor(const CpIncident* incident, CpConductor* conductor,
                                CpPrompter* prompter) {
  switch (incident->kind) {
  case CP_INCIDENT_LOCATE:
    cp_conductor_locate(conductor, incident->piece, incident->quarter);
    if (prompter) {
      cp_prompter_locate(prompter, incident->piece, incident->quarter);
    }
    break;
  case CP_INCIDENT_START:
    cp_conductor_start(conductor, incident->count_in_bars, incident->bpm);
    break;
  case CP_INCIDENT_HOLD:
    cp_conductor_hold(conductor);
    break;
  case CP_INCIDENT_RESUME:
    cp_conductor_resume(conductor);
    break;
  case CP_INCIDENT_FINISH:
    cp_conductor_finish(conductor);
    break;
  case CP_INCIDENT_LOST:
  case CP_INCIDENT_GAP:
  case CP_INCIDENT_SENT:
    break;
  }
}
