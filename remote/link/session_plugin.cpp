// The project's only C++, since Link has no C interface in Debian.
extern "C" {
#include "remote/link/session.h"
}

#include <ableton/Link.hpp>

namespace {

using ableton::Link;
using std::chrono::microseconds;

/// Link's clock is the raw one, which drifts from the monotonic.
microseconds link_time(const Link* link, double time_s) {
  const auto ahead =
      std::chrono::duration<double>(time_s) - std::chrono::steady_clock::now().time_since_epoch();
  return link->clock().micros() + std::chrono::duration_cast<microseconds>(ahead);
}

void* open_peer(double bpm) {
  try {
    auto link = std::make_unique<Link>(bpm);
    link->enableStartStopSync(true);
    link->enable(true);
    return link.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

void close_peer(void* peer) {
  delete static_cast<Link*>(peer);
}

CpLinkState read_state(void* peer, double time_s, double quantum) {
  const Link* const link = static_cast<Link*>(peer);
  const auto session = link->captureAppSessionState();
  return {session.beatAtTime(link_time(link, time_s), quantum), session.tempo(),
          session.isPlaying()};
}

void bend(void* peer, double time_s, double bpm) {
  Link* const link = static_cast<Link*>(peer);
  auto session = link->captureAppSessionState();
  session.setTempo(bpm, link_time(link, time_s));
  link->commitAppSessionState(session);
}

void force(void* peer, double time_s, double quantum, CpLinkState state) {
  Link* const link = static_cast<Link*>(peer);
  auto session = link->captureAppSessionState();
  const microseconds time = link_time(link, time_s);
  session.setTempo(state.bpm, time);
  session.forceBeatAtTime(state.beat, time, quantum);
  session.setIsPlaying(state.is_playing, time);
  link->commitAppSessionState(session);
}

} // namespace

extern "C" CP_API const CpLinkPlugin cp_link_plugin = {open_peer, close_peer, read_state, bend,
                                                       force};
