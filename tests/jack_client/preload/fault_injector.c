// Makes trouble for as long as a file of that name is in the present folder. Its resolver knows no
// host but this one.
#include "collaparte/follower.h"
#include "tests/jack_client/preload/next.h"

#include <jack/jack.h>
#include <netdb.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static bool is_on(const char* trouble) {
  return access(trouble, F_OK) == 0;
}

static void sit_through(const char* trouble) {
  while (is_on(trouble)) {
    usleep(10000);
  }
}

CpStatus cp_follower_hear_many(CpFollower* follower, const float* samples, size_t n_hops,
                               CpEstimate* estimates, CpError* error) {
  sit_through("stalled-follower");
  if (is_on("slow-follower")) {
    usleep(12000); // Longer than a hop
  }
  return CP_NEXT(cp_follower_hear_many)(follower, samples, n_hops, estimates, error);
}

/// With "old-server" at the start, the count is 100,000 frames short of wrapping.
CP_API jack_nframes_t jack_last_frame_time(const jack_client_t* client) {
  static bool has_begun;
  static jack_nframes_t offset;
  const jack_nframes_t time = CP_NEXT(jack_last_frame_time)(client);
  if (!has_begun) {
    has_begun = true;
    offset = is_on("old-server") ? -time - 100000 : 0;
  }
  return time + offset;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
CP_API int getaddrinfo(const char* host, const char* port, const struct addrinfo* hints,
                       struct addrinfo** addresses) {
  if (strcmp(host, "tablet.test") == 0) {
    sit_through("slow-resolver");
    if (is_on("no-network")) {
      return EAI_AGAIN;
    }
  } else if (strcmp(host, "127.0.0.1") != 0) {
    return EAI_NONAME;
  }
  return CP_NEXT(getaddrinfo)("127.0.0.1", port, hints, addresses);
}
