// An engine's events and MIDI as Pure Data messages.
#ifndef COLLAPARTE_PLUGINS_PD_REPORT_H
#define COLLAPARTE_PLUGINS_PD_REPORT_H

#include "plugins/loaded.h"

#include <m_pd.h>

/// Set the first two fields, and the rest to zero, for each new engine.
typedef struct {
  t_outlet* outlet;
  const CpRepertoire* repertoire;

  bool has_state;
  CpState state;
  size_t piece;
  double onset_quarter; ///< Of the last notes that were told, if the state is not CP_WAITING
} CpPdReport;

// A patch may answer a message at once, so the repertoire must outlive each of these calls.

void cp_pd_report_event(CpPdReport* report, const CpEvent* event);
void cp_pd_report_midi(const CpPdReport* report, CpOutput output, const CpMidiMessage* message);

#endif
