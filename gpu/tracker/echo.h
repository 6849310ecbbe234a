// The echo: learns how long our own notes take to come back, by matching the attacks that the pitch
// network hears with those that were sent. The better that is known, the less of the soloist is
// discounted.
#ifndef COLLAPARTE_GPU_TRACKER_ECHO_H
#define COLLAPARTE_GPU_TRACKER_ECHO_H

#include "gpu/pitch_net/formulas.h"
#include "gpu/tracker/sent.h"

enum {
  CP_ECHO_LAGS = 32, ///< The longest delay that can be learnt, in hops
  CP_ECHO_CLASS = 3, ///< Attacks vote when they are this many hops old
};

static const float CP_ECHO_MEMORY = 0.99F; // Of the votes, after each hop with a sent note
static const float CP_ECHO_QUORUM = 1;     // The votes for one lag, before they are believed
static const float CP_ECHO_EDGE = 0.4F;    // The share of those at which the echo begins
// Hops around that edge in which an attack may be ours. More suits soft attacks, and fewer unisons.
static const float CP_ECHO_BEFORE = 2;
static const float CP_ECHO_AFTER = 7;
static const float CP_ECHO_UNKNOWN = 20; // From the sending, until the edge is known

// Whether they come back at all shows best while the soloist is awaited.
// With headphones they do not.
static const float CP_ECHO_TRIAL_NOTES = 10;
static const float CP_ECHO_TRIAL_MEMORY = 0.97F; // After each note
static const float CP_ECHO_FAINTEST = 0.04F;     // Votes for each note, at all lags together
// Until that has been tried, all notes count. The soloist doubles some of them, so more is allowed.
static const float CP_ECHO_DOUBLED = 0.15F;

/// All zero at first.
typedef struct {
  float votes[CP_ECHO_LAGS];
  float notes, all_votes; ///< The notes that have voted, fading as votes do; and their sum
  bool is_known;
  int edge_hops;
  float trial_notes, trial_votes;
} CpEcho;

/// `attacks` holds each pitch's chance of CP_ECHO_CLASS. Lags may go in any order.
CP_FORMULA void cp_echo_vote(CpEcho* echo, const CpSent* sent, const float* attacks, int lag) {
  const float memory = sent->any_struck & 1 ? CP_ECHO_MEMORY : 1;
  float votes = echo->votes[lag] * memory;
  float notes = 0;
  for (int pitch = 0; sent->any_struck >> (CP_ECHO_CLASS + lag) & 1 && pitch < CP_NET_PITCHES;
       ++pitch) {
    const float is_struck = (float)(sent->struck[pitch] >> (CP_ECHO_CLASS + lag) & 1);
    votes += is_struck * attacks[pitch];
    notes += is_struck;
  }
  if (lag == CP_ECHO_LAGS - 1) {
    echo->notes = echo->notes * memory + notes;
  }
  echo->votes[lag] = votes;
}

CP_FORMULA void cp_echo_count(CpEcho* echo) {
  float most = 0;
  echo->all_votes = 0;
  for (int lag = 0; lag < CP_ECHO_LAGS; ++lag) {
    echo->all_votes += echo->votes[lag];
    most = cp_max(most, echo->votes[lag]);
  }
  echo->is_known = most > CP_ECHO_QUORUM;
  for (int lag = CP_ECHO_LAGS; lag-- > 0;) {
    echo->edge_hops = echo->votes[lag] >= CP_ECHO_EDGE * most ? lag : echo->edge_hops;
  }
}

/// Takes a hop in which the soloist is awaited.
CP_FORMULA void cp_echo_try(CpEcho* echo, const CpSent* sent, const float* attacks) {
  float notes = echo->trial_notes;
  float votes = echo->trial_votes;
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    const uint32_t lags = (uint32_t)(sent->struck[pitch] >> CP_ECHO_CLASS);
    votes += lags ? attacks[pitch] : 0;
    if (lags >> (CP_ECHO_LAGS - 1)) {
      notes = CP_ECHO_TRIAL_MEMORY * notes + 1;
      votes *= CP_ECHO_TRIAL_MEMORY;
    }
  }
  echo->trial_notes = notes;
  echo->trial_votes = votes;
}

CP_FORMULA bool cp_echo_is_absent(const CpEcho* echo) {
  if (echo->trial_notes > CP_ECHO_TRIAL_NOTES) {
    return echo->trial_votes < CP_ECHO_FAINTEST * echo->trial_notes;
  }
  return echo->notes > CP_ECHO_TRIAL_NOTES && echo->all_votes < CP_ECHO_DOUBLED * echo->notes;
}

/// The bits of a history whose notes may now have attacks of an age.
CP_FORMULA uint64_t cp_echo_window(const CpEcho* echo, int age_class) {
  const float from = (echo->is_known ? (float)echo->edge_hops : 0) - CP_ECHO_BEFORE;
  const float to = echo->is_known ? (float)echo->edge_hops + CP_ECHO_AFTER : CP_ECHO_UNKNOWN;
  return (UINT64_C(1) << (int)(cp_net_class_start(age_class + 1) + to)) -
         (UINT64_C(1) << (int)cp_max(cp_net_class_start(age_class) + from, 0));
}

#endif
