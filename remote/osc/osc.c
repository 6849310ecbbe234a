#include "remote/osc/osc.h"

#include "base/error.h"
#include "io/cues/sheet.h"
#include "remote/osc/musescore.h"
#include "remote/osc/sockets.h"

#include <lo/lo.h>
#include <stdlib.h>

static const double REPORT_S = 0.095; // The hop that ends nearest to a tenth of a second

struct CpOsc {
  CpOscSockets* sockets;
  CpOscStyle style;
  const CpRepertoire* repertoire;
  CpEstimate reported;
  CpFindings findings; ///< The latest
  double next_report_s;
  CpMuseScore musescore;
};

CpStatus cp_osc_new(const CpOscOptions* options, CpOsc** osc, CpError* error) {
  CpOsc* const self = malloc(sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  *self = (CpOsc){
      .style = options->style,
      .repertoire = options->repertoire,
      .musescore = cp_musescore_at(options->repertoire->scores[0], options->from_quarter),
  };
  // MuseScore starts and stops by one message, so it must not miss any.
  CpOnProblem* const on_late = options->style == CP_OSC_MUSESCORE ? NULL : options->on_late;
  const CpStatus status = cp_osc_sockets_new(options->destinations, options->n_destinations,
                                             on_late, &self->sockets, error);
  if (status != CP_OK) {
    free(self);
    return status;
  }
  *osc = self;
  return CP_OK;
}

static void send_toggle(const CpOsc* osc) {
  cp_osc_sockets_send(osc->sockets, "/actions/play", "", LO_ARGS_END);
}

static void send_percent(const CpOsc* osc, int percent) {
  cp_osc_sockets_send(osc->sockets, "/tempo", "i", percent, LO_ARGS_END);
}

void cp_osc_free(CpOsc* osc) {
  if (!osc) {
    return;
  }
  if (osc->musescore.orders.percent) {
    send_percent(osc, 100);
  }
  if (osc->musescore.orders.playing) {
    send_toggle(osc);
  }
  cp_osc_sockets_free(osc->sockets);
  free(osc);
}

static void report(CpOsc* osc, const CpEstimate* estimate, double seconds) {
  const CpFindings* const findings = &osc->findings;
  osc->next_report_s = seconds + REPORT_S;
  osc->reported = *estimate;
  if (osc->repertoire->names && estimate->state != CP_WAITING) {
    cp_osc_sockets_send(osc->sockets, "/collaparte/piece", "s",
                        osc->repertoire->names[estimate->piece], LO_ARGS_END);
  }
  cp_osc_sockets_send(osc->sockets, "/collaparte/state", "sf", cp_state_name(estimate->state),
                      estimate->confidence, LO_ARGS_END);
  cp_osc_sockets_send(osc->sockets, "/collaparte/tempo", "f", estimate->bpm, LO_ARGS_END);
  if (estimate->state != CP_WAITING) {
    cp_osc_sockets_send(osc->sockets, "/collaparte/found", "ifii", findings->semitones,
                        findings->cents, findings->part + 1, findings->staff, LO_ARGS_END);
  }
}

void cp_osc_send_estimate(CpOsc* osc, const CpEstimate* estimate, const CpFindings* findings,
                          double seconds) {
  if (osc->style != CP_OSC_COLLAPARTE) {
    return;
  }
  osc->findings = *findings;
  if (seconds >= osc->next_report_s || estimate->state != osc->reported.state ||
      estimate->piece != osc->reported.piece) {
    report(osc, estimate, seconds);
  }
  if (estimate->state != CP_WAITING) {
    const CpPlace place =
        cp_score_place(osc->repertoire->scores[estimate->piece], estimate->quarter);
    cp_osc_sockets_send(osc->sockets, "/collaparte/position", "fif", estimate->quarter, place.bar,
                        place.beat, LO_ARGS_END);
  }
}

void cp_osc_send_event(CpOsc* osc, const CpClockEvent* event) {
  if (osc->style == CP_OSC_COLLAPARTE && event->kind == CP_CLOCK_BEAT) {
    cp_osc_sockets_send(osc->sockets, "/collaparte/beat", "ii", event->bar, event->beat,
                        LO_ARGS_END);
  }
}

void cp_osc_send_cue(CpOsc* osc, const CpCueEvent* cue) {
  const CpOscPacket* const packet = cue->data;
  if (packet) {
    cp_osc_sockets_send_packet(osc->sockets, packet->bytes, packet->size);
  }
}

bool cp_osc_steers(const CpOsc* osc) {
  return osc->style == CP_OSC_MUSESCORE;
}

void cp_osc_send_phase(CpOsc* osc, const CpPhase* phase, double seconds) {
  if (!cp_osc_steers(osc)) {
    return;
  }
  const CpMuseScoreOrders before = osc->musescore.orders;
  const CpMuseScoreOrders orders = cp_musescore_steer(&osc->musescore, phase, seconds);
  if (orders.playing != before.playing) {
    send_toggle(osc);
  }
  // The tempo is repeated at each start, in case a stop has reset it.
  if (orders.playing && (orders.percent != before.percent || !before.playing)) {
    send_percent(osc, orders.percent);
  }
}

void cp_osc_send_interruption(CpOsc* osc) {
  if (osc->reported.state == CP_FOLLOWING) {
    osc->reported.state = CP_PAUSED;
    report(osc, &osc->reported, 0);
  }
  if (osc->musescore.orders.playing) {
    osc->musescore.orders.playing = false;
    send_toggle(osc);
  }
}
