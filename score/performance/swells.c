// Hairpins under held notes. Velocity and the expression controller both scale a General MIDI
// instrument by their square, so notes are struck at their phrase's peak, and expression takes them
// down to the level of the moment.
#include "base/grow.h"
#include "base/midi.h"
#include "base/quarters.h"
#include "base/search.h"
#include "score/performance/performance.h"

#include <math.h>
#include <sys/param.h>

// Expression comes back by this much with each phrase, or the last note's ring would leap up. After
// a rest it comes back at once.
static const double RECOVERY = 0.85;
static const double REST_QUARTERS = 1;

enum {
  FULL = 127,
  MAX_STEPS = 32, // Of one hairpin
};

typedef struct {
  double quarter, level;
  bool is_swell; ///< As opposed to a mark
} Step;

/// One written part, on a channel of its own.
typedef struct {
  CpScoreBuilder* builder;
  int part;
  Step* steps;
  size_t n_steps;
  double peak; ///< Of the last phrase, if that used expression
  int expression;
} Line;

/// All but pianos, bells, guitars, basses, harps and the other plucked or struck instruments.
static bool sustains(int program) {
  return (program >= 16 && program < 24) || (program >= 40 && program < 45) ||
         (program >= 48 && program < 104) || (program >= 109 && program < 112);
}

/// A part that has the channel to itself, if it can swell; or -1.
static int find_player(const CpScore* score, const CpPart* moved, int channel) {
  int found = -1;
  for (int i = 0; i < (int)score->n_parts; ++i) {
    if (moved[i].channel != channel) {
      continue;
    }
    if (moved[i].is_drums || !sustains(moved[i].program) ||
        (found >= 0 && moved[i].written_part != moved[found].written_part)) {
      return -1;
    }
    found = i;
  }
  return found;
}

static CpStatus add_steps(const CpScore* score, Line* line, CpError* error) {
  CpStatus status = CP_OK;
  for (const CpDynamic* at = score->dynamics; at < score->dynamics + score->n_dynamics; ++at) {
    if (at->written_part != score->parts[line->part].written_part) {
      continue;
    }
    while (line->n_steps > 0 && line->steps[line->n_steps - 1].quarter >= at->quarter) {
      line->n_steps -= 1; // The last one is cut short
    }
    const int count = line->n_steps < CP_MAX_NOTES ? MIN(abs(at->to - at->from), MAX_STEPS) : 0;
    for (int i = 0; i <= count && status == CP_OK; ++i) {
      const double share = i > 0 ? (double)i / count : 0;
      const Step step = {at->quarter + share * (at->end_quarter - at->quarter),
                         fmax(at->from + share * (at->to - at->from), 1), i > 0};
      status = CP_APPEND(line->steps, line->n_steps, step, error);
    }
  }
  return status;
}

static const Step* step_at(const Line* line, double quarter) {
  const size_t after =
      CP_FIRST_ABOVE(line->steps, line->n_steps, quarter, quarter + CP_SAME_QUARTER);
  return &line->steps[after > 0 ? after - 1 : 0];
}

static CpStatus express(Line* line, double quarter, double level, CpError* error) {
  const int value = line->peak > 0 ? (int)lround(FULL * level / line->peak) : FULL;
  const bool is_news = value != line->expression;
  line->expression = value;
  const CpPartMessage message = {
      quarter, line->part, CP_MESSAGE_CONTROLLER, {CP_MIDI_EXPRESSION, (uint8_t)value}};
  return is_news ? cp_builder_add_message(line->builder, message, error) : CP_OK;
}

/// A phrase is notes of the line that overlap. Those of other parts lie among them.
static CpStatus play_phrase(Line* line, CpNote* first, const CpNote* end, double end_quarter,
                            CpError* error) {
  const Step* const from = step_at(line, first->quarter);
  const Step* const last = MAX(step_at(line, end_quarter - 2 * CP_SAME_QUARTER), from);
  bool swells = RECOVERY * line->peak > from->level;
  double peak = fmax(RECOVERY * line->peak, from->level);
  for (const Step* step = from + 1; step <= last; ++step) {
    swells |= step->is_swell;
    peak = fmax(peak, step->level);
  }
  line->peak = swells ? peak : 0;
  const CpPart* const parts = line->builder->parts;
  for (CpNote* note = first; swells && note < end; ++note) {
    if (parts[note->part].channel == parts[line->part].channel) {
      note->velocity =
          (int)fmin(round(note->velocity * peak / step_at(line, note->quarter)->level), FULL);
    }
  }
  CpStatus status = CP_OK;
  for (const Step* step = from; step <= last && status == CP_OK; ++step) {
    status = express(line, step == from ? first->quarter : step->quarter, step->level, error);
  }
  return status;
}

static CpStatus play_line(Line* line, CpError* error) {
  const CpPart* const parts = line->builder->parts;
  CpNote* const end = line->builder->notes + line->builder->score.n_notes;
  CpNote* first = NULL;
  double end_quarter = 0;
  CpStatus status = CP_OK;
  for (CpNote* note = line->builder->notes; note < end && status == CP_OK; ++note) {
    if (parts[note->part].channel != parts[line->part].channel) {
      continue;
    }
    if (first && note->quarter > fmax(end_quarter - CP_SAME_QUARTER, first->quarter)) {
      status = play_phrase(line, first, note, end_quarter, error);
      line->peak = note->quarter < end_quarter + REST_QUARTERS ? line->peak : 0;
      first = NULL;
    }
    first = first ? first : note;
    end_quarter = fmax(end_quarter, note->quarter + note->duration_quarters);
  }
  return status || !first ? status : play_phrase(line, first, end, end_quarter, error);
}

CpStatus cp_perform_swells(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  CpStatus status = CP_OK;
  for (int channel = 0; channel < CP_MIDI_CHANNELS && status == CP_OK; ++channel) {
    Line line = {builder, find_player(score, builder->parts, channel), .expression = FULL};
    status = line.part >= 0 ? add_steps(score, &line, error) : CP_OK;
    status = status || line.n_steps == 0 ? status : play_line(&line, error);
    free(line.steps);
  }
  return status;
}
