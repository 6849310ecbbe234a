// Plays a backing, stretched so that it is wherever the accompaniment should be.
#ifndef COLLAPARTE_RENDER_BACKING_H
#define COLLAPARTE_RENDER_BACKING_H

#include "collaparte/score.h"
#include "collaparte/sound.h"

enum {
  CP_BACKING_MAX_FRAMES = 256
};

/// Where the accompaniment should be at a frame.
typedef struct {
  bool is_playing;
  double quarter;
  double bpm;
  double wait_quarter; ///< An onset that must not sound yet, or INFINITY
} CpBackingAim;

typedef struct CpBackingPlayer CpBackingPlayer;

/// The samples, the points and the score must outlive the player. Free it even if it fails.
CpStatus cp_backing_player_new(const CpBacking* backing, const CpScore* score, int sample_rate,
                               CpBackingPlayer** player, CpError* error);
void cp_backing_player_free(CpBackingPlayer* player);

/// Adds up to CP_BACKING_MAX_FRAMES frames of left and right, given the aim at the first.
/// Real-time safe.
void cp_backing_player_add(CpBackingPlayer* player, const CpBackingAim* aim, float* samples,
                           size_t n_frames);

#endif
