#include "jack_client/latency.h"

#include "jack_client/graph.h"

#include <sys/param.h>

void cp_latency_update(CpProcess* process, double offset_s) {
  // The transport has no port. Its clients are taken to play straight to the speakers.
  const jack_nframes_t transport =
      process->transport.client ? cp_graph_speaker_latency_frames(process->client) : 0;
  jack_nframes_t slowest = transport;
  jack_nframes_t outlets[CP_N_OUTLETS] = {0};
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    if (process->outlets[i].port) {
      outlets[i] = cp_graph_latency_frames(process->outlets[i].port, JackPlaybackLatency);
      slowest = MAX(slowest, outlets[i]);
    }
  }
  const jack_nframes_t server_rate = process->timeline.server_rate;
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    process->outlets[i].delay_frames =
        (uint64_t)(slowest - outlets[i]) * process->timeline.sample_rate / server_rate;
  }
  process->transport.delay_frames = slowest - transport;
  const double capture = cp_graph_latency_frames(process->input, JackCaptureLatency);
  process->lead_s = (capture + slowest) / server_rate + offset_s;
}
