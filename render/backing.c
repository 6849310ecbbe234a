#include "render/backing.h"

#include "base/plugin.h"
#include "render/rubberband_plugin.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

// An error is made up in this time. Shorter is tighter, and makes the speed waver.
static const double STEER_S = 0.02;
// At the least speed the sound stands still; the stretcher has no less.
static const double MIN_SPEED = 0.002;
static const double MAX_SPEED = 6;
// An attack would be lost at that speed, so through one it hurries less.
static const double ATTACK_S = 0.05;
static const double ATTACK_SPEED = 1.5;
// It waits this far before an onset, so that the attack stays out of the stretcher's window.
static const double GUARD_S = 0.035;
// A larger error is a jump, which lands on the last onset if that is this near.
static const double JUMP_S = 0.6;
static const double FRESH_S = 0.3;
// Fades before and after a jump, and when the accompaniment stops.
static const double CUT_S = 0.006;
static const double RELEASE_S = 0.25;
// The recording's pace between two points is believed within this factor of its usual one.
static const double MAX_PACE_CHANGE = 4;

enum {
  FEED_FRAMES = 1024,
  DROPS_PER_CALL = 3, // Gets to the new place sooner after a jump, at a peak in the load
};

struct CpBackingPlayer {
  CpBacking backing;
  const CpScore* score;
  double pace; ///< The recording's seconds for each written one, overall
  double sample_rate;
  const CpRubberBandPlugin* band;
  CpStretcher* stretcher;

  int64_t position; ///< The recording's next frame for the stretcher
  int n_stale;      ///< Frames from before a jump that are still to come out of it
  float gain;
  float block[2][FEED_FRAMES];
};

static double written_s(const CpBackingPlayer* self, const CpBackingPoint* from, double quarter) {
  return cp_score_seconds(self->score, quarter) - cp_score_seconds(self->score, from->quarter);
}

/// The recording's pace from a point to the next, or `usual` if there is none.
static double pace_after(const CpBackingPlayer* self, const CpBackingPoint* point, double usual) {
  const CpBackingPoint* const next = point + 1;
  if (next == self->backing.points + self->backing.n_points) {
    return usual;
  }
  return (next->seconds - point->seconds) / written_s(self, point, next->quarter);
}

/// The last point at or before a place, or else the first.
static const CpBackingPoint* point_at(const CpBackingPlayer* self, double quarter) {
  const CpBackingPoint* first = self->backing.points;
  for (size_t count = self->backing.n_points; count > 1; count -= count / 2) {
    first += first[count / 2].quarter <= quarter ? count / 2 : 0;
  }
  return first;
}

static double seconds_at(const CpBackingPlayer* self, double quarter) {
  const CpBackingPoint* const point = point_at(self, quarter);
  const double pace = pace_after(self, point, self->pace);
  const bool is_leap = pace > self->pace * MAX_PACE_CHANGE || pace < self->pace / MAX_PACE_CHANGE;
  return point->seconds + (is_leap ? self->pace : pace) * written_s(self, point, quarter);
}

/// Where in the recording it should be, `ahead_s` from now.
static double target_s(const CpBackingPlayer* self, const CpBackingAim* aim, double ahead_s) {
  const double quarter = aim->quarter + ahead_s * aim->bpm / 60;
  if (!isfinite(aim->wait_quarter)) {
    return seconds_at(self, quarter);
  }
  const double before = nextafter(aim->wait_quarter, -INFINITY); // On this side of any leap
  const double limit_s = seconds_at(self, before) - GUARD_S;
  const double seconds = seconds_at(self, fmin(quarter, before));
  return seconds - limit_s > JUMP_S ? seconds : fmin(seconds, limit_s);
}

static void set_speed(const CpBackingPlayer* self, double speed) {
  self->band->set_time_ratio(self->stretcher, self->sample_rate / self->backing.sample_rate /
                                                  fmin(fmax(speed, MIN_SPEED), MAX_SPEED));
}

/// Frames that the stretcher will give before the middle of its next window.
static int delay_frames(const CpBackingPlayer* self) {
  return self->band->available(self->stretcher) + (int)self->band->get_start_delay(self->stretcher);
}

/// Frames of the recording from the middle of that window to the next that is fed.
static int lag_frames(const CpBackingPlayer* self) {
  return (int)self->band->get_preferred_start_pad(self->stretcher) -
         (int)self->band->get_samples_required(self->stretcher);
}

/// Leaves the next frames in `block`.
static void stretch(CpBackingPlayer* self, size_t n_frames) {
  const CpRubberBandPlugin* const band = self->band;
  float* const channels[] = {self->block[0], self->block[1]};
  while (band->available(self->stretcher) < (int)n_frames) {
    const unsigned count = MIN(MAX(band->get_samples_required(self->stretcher), 1), FEED_FRAMES);
    for (unsigned i = 0; i < count; ++i, ++self->position) {
      const bool is_inside = (uint64_t)self->position < self->backing.n_frames;
      channels[0][i] = is_inside ? self->backing.samples[2 * self->position] : 0;
      channels[1][i] = is_inside ? self->backing.samples[2 * self->position + 1] : 0;
    }
    band->process(self->stretcher, (const float* const*)channels, count, false);
  }
  band->retrieve(self->stretcher, channels, (unsigned)n_frames);
}

static void jump(CpBackingPlayer* self, const CpBackingAim* aim) {
  const double seconds = target_s(self, aim, 0);
  const double onset_s = point_at(self, aim->quarter)->seconds;
  const double from_s = seconds - onset_s < FRESH_S ? fmin(onset_s, seconds) : seconds;
  const double rate = self->backing.sample_rate;
  self->position = llround((from_s - 2 * CUT_S) * rate);
  self->n_stale = delay_frames(self) + (int)(lag_frames(self) * self->sample_rate / rate);
  set_speed(self, 1);
}

/// Sets the speed, and returns whether the aim is within reach.
static bool steer(const CpBackingPlayer* self, const CpBackingAim* aim) {
  const double now_s = (double)(self->position - lag_frames(self)) / self->backing.sample_rate;
  const double ahead_s = delay_frames(self) / self->sample_rate + STEER_S;
  const double way_s = target_s(self, aim, ahead_s) - now_s;
  const bool is_near = aim->is_playing && fabs(way_s) < JUMP_S;
  const double onset_s = point_at(self, aim->quarter + ahead_s * aim->bpm / 60)->seconds;
  const double limit =
      now_s < onset_s + ATTACK_S ? fmax((onset_s - now_s) / STEER_S, ATTACK_SPEED) : MAX_SPEED;
  set_speed(self, is_near ? fmin(way_s / STEER_S, limit) : 0);
  return is_near;
}

void cp_backing_player_add(CpBackingPlayer* player, const CpBackingAim* aim, float* samples,
                           size_t n_frames) {
  CpBackingPlayer* const self = player;
  const bool is_near = self->n_stale <= 0 && steer(self, aim);
  if (!is_near && self->gain == 0) {
    if (self->n_stale <= 0 && aim->is_playing) {
      jump(self, aim);
    }
    for (int i = 0; i < DROPS_PER_CALL && self->n_stale > 0; ++i) {
      const int count = MIN(self->n_stale, CP_BACKING_MAX_FRAMES);
      stretch(self, (size_t)count);
      self->n_stale -= count;
    }
    return;
  }
  stretch(self, n_frames);
  const double fade_s = is_near ? CUT_S : aim->is_playing ? -CUT_S : -RELEASE_S;
  const float step = (float)(1 / (fade_s * self->sample_rate));
  for (size_t i = 0; i < n_frames; ++i) {
    self->gain = fminf(fmaxf(self->gain + step, 0), 1);
    samples[2 * i] += self->gain * self->gain * self->block[0][i];
    samples[2 * i + 1] += self->gain * self->gain * self->block[1][i];
  }
}

// Setting up

static bool is_valid(const CpBacking* backing) {
  bool is_in_order = backing->n_points > 0;
  for (size_t i = 0; i < backing->n_points; ++i) {
    const CpBackingPoint* const point = &backing->points[i];
    is_in_order &=
        isfinite(point->quarter + point->seconds) && (i == 0 || point->quarter > point[-1].quarter);
  }
  return is_in_order && backing->sample_rate >= CP_MIN_BACKING_RATE &&
         backing->sample_rate <= CP_MAX_BACKING_RATE;
}

/// Leaps back are left out of the sum.
static double overall_pace(const CpBackingPlayer* self) {
  double played_s = 1;
  double total_s = 1;
  const CpBackingPoint* const points = self->backing.points;
  for (const CpBackingPoint* point = points; point + 1 < points + self->backing.n_points; ++point) {
    if (point[1].seconds > point->seconds) {
      played_s += point[1].seconds - point->seconds;
      total_s += written_s(self, point, point[1].quarter);
    }
  }
  return played_s / total_s;
}

CpStatus cp_backing_player_new(const CpBacking* backing, const CpScore* score, int sample_rate,
                               CpBackingPlayer** player, CpError* error) {
  if (!is_valid(backing)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "a backing needs a rate from %d to %d Hz, and points in order",
                   CP_MIN_BACKING_RATE, CP_MAX_BACKING_RATE);
  }
  CpBackingPlayer* const self = *player = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->backing = *backing;
  self->score = score;
  self->sample_rate = sample_rate;
  self->pace = overall_pace(self);
  self->position = INT32_MIN; // So that it begins with a jump
  self->band = cp_plugin_find("rubberband", "cp_rubberband_plugin", error);
  if (!self->band) {
    return CP_ERR_IO;
  }
  // The stretcher's change of pitch converts the rate.
  self->stretcher = self->band->open((unsigned)backing->sample_rate,
                                     (double)backing->sample_rate / sample_rate, FEED_FRAMES);
  stretch(self, FEED_FRAMES); // Its resampler allocates when it is first used
  return CP_OK;
}

void cp_backing_player_free(CpBackingPlayer* player) {
  if (player && player->stretcher) {
    player->band->close(player->stretcher);
  }
  free(player);
}
