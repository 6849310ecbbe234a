#include "cli/live/notices.h"

#include "base/tuning.h"
#include "cli/live/status_line.h"

static const double CLASHING_CENTS = 20;

static const char* const SERVER_NOTICES[] = {
    [CP_SERVER_RUNS] = "JACK is running again",
    [CP_SERVER_FREEWHEELS] = "JACK is freewheeling, so following waits",
    [CP_SERVER_HANGS] = "the JACK server hangs; check the sound card, or restart the server",
    [CP_SERVER_IS_GONE] =
        "the JACK server has stopped; start it again, and following goes on from here",
};

void cp_notices_show(const CpReport* before, const CpReport* now) {
  if (now->host.server != before->host.server) {
    cp_status_line_say("%s", SERVER_NOTICES[now->host.server]);
  }
  if (before->host.server_rate && now->host.server_rate != before->host.server_rate) {
    cp_status_line_say("JACK now runs at %d Hz", now->host.server_rate);
  }
  if (now->host.lost_port && !before->host.lost_port) {
    cp_status_line_say("%s is not there, and will be connected again when it is",
                       now->host.lost_port);
  } else if (before->host.has_input && !now->host.has_input && now->host.server == CP_SERVER_RUNS) {
    cp_status_line_say("nothing is connected to the input");
  }
  if (now->engine.gpu_fault && !before->engine.gpu_fault) {
    cp_status_line_say("the GPU has failed, so the CPU follows from here: %s",
                       now->engine.gpu_fault);
  }
  if (now->recording_fault && !before->recording_fault) {
    cp_status_line_say("the recording has ended, but following goes on: %s", now->recording_fault);
  }
  if (now->host.is_deposed && !before->host.is_deposed) {
    cp_status_line_say(
        "another JACK client has made itself the timebase master, so the transport's tempo no "
        "longer follows the player");
  }
}

void cp_notices_suggest_tuning(const CpFindings* findings, double tuning_hz) {
  const double given_cents = cp_tuning_cents(tuning_hz);
  const double cents = remainder(findings->cents - given_cents, 100);
  if (fabs(cents) >= CLASHING_CENTS) {
    cp_status_line_say("you were %.0f cents %s the accompaniment; if your instrument is tuned so, "
                       "add --tuning %.0f",
                       5 * round(fabs(cents) / 5), cents > 0 ? "above" : "below",
                       CP_USUAL_A_HZ * exp2((given_cents + cents) / 1200));
  }
}
