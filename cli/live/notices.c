#include "cli/live/notices.h"

#include "cli/live/status_line.h"

static const char* const SERVER_NEWS[] = {
    [CP_SERVER_RUNS] = "JACK is running again",
    [CP_SERVER_FREEWHEELS] = "JACK is freewheeling, so the show waits",
    [CP_SERVER_HANGS] = "the JACK server hangs; check the sound card, or restart the server",
    [CP_SERVER_IS_GONE] =
        "the JACK server has stopped; start it again, and the show goes on from here",
};

void cp_news_tell(const CpStageReport* before, const CpStageReport* now) {
  if (now->server != before->server) {
    cp_status_line_say("%s", SERVER_NEWS[now->server]);
  }
  if (before->server_rate && now->server_rate != before->server_rate) {
    cp_status_line_say("JACK now runs at %d Hz", now->server_rate);
  }
  if (now->lost_port && !before->lost_port) {
    cp_status_line_say("%s is not there, and will be connected again when it is", now->lost_port);
  } else if (before->has_input && !now->has_input && now->server == CP_SERVER_RUNS) {
    cp_status_line_say("nothing is connected to the input");
  }
  if (now->gpu_fault && !before->gpu_fault) {
    cp_status_line_say("the GPU has failed, so the CPU follows from here: %s", now->gpu_fault);
  }
  if (now->recording_fault && !before->recording_fault) {
    cp_status_line_say("the recording has ended, but the show goes on: %s", now->recording_fault);
  }
  if (now->is_deposed && !before->is_deposed) {
    cp_status_line_say(
        "another JACK client has made itself the timebase master, so the transport's tempo no "
        "longer follows the player");
  }
}
