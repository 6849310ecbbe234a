// A score's parts on the 16 channels of one port, so that none plays another's instrument.
#include "base/grow.h"
#include "base/midi.h"
#include "score/performance/performance.h"

#include <math.h>

/// How much later a note starts when it needs another program than one that starts with it.
static const double TURN_QUARTERS = 1e-4;

typedef struct {
  const CpPart* owner; ///< The first part on it, as the score has it; or NULL
  size_t load;         ///< Its parts' notes and messages
  bool is_shared;      ///< By parts that the score keeps apart, so its program is set note by note
  int program;         ///< The latest that was sent, or -1
  double quarter;      ///< Of its latest note
} Channel;

typedef struct {
  size_t load;
  int program; ///< At the place that has been reached
} Part;

static bool are_together(const CpPart* a, const CpPart* b) {
  return a->port == b->port && a->channel == b->channel && a->is_drums == b->is_drums;
}

/// In order of choice: the channel of a part that it is together with, a free one, one with the
/// same instrument, and that with the least to play.
static int choose(const CpScore* score, const CpPart* moved, const Channel* channels,
                  size_t index) {
  for (size_t i = 0; i < index; ++i) {
    if (are_together(&score->parts[i], &score->parts[index])) {
      return moved[i].channel;
    }
  }
  int best = 0;
  double least = INFINITY;
  for (int i = 0; i < CP_MIDI_CHANNELS; ++i) {
    const CpPart* const owner = channels[i].owner;
    const double cost = !owner ? -2
                        : owner->program == score->parts[index].program
                            ? -1 / (1 + (double)channels[i].load)
                            : (double)channels[i].load;
    if (i != CP_MIDI_DRUMS && cost < least) {
      best = i;
      least = cost;
    }
  }
  return best;
}

/// Parts of the first port keep their channels, and the others then find room.
static void assign(const CpScore* score, const Part* parts, CpPart* moved, Channel* channels) {
  for (int moves = 0; moves <= 1; ++moves) {
    for (size_t i = 0; i < score->n_parts; ++i) {
      const CpPart* const part = &score->parts[i];
      if (moves != (part->port || part->is_drums != (part->channel == CP_MIDI_DRUMS))) {
        continue;
      }
      moved[i].port = 0;
      moved[i].channel = !moves           ? part->channel
                         : part->is_drums ? CP_MIDI_DRUMS
                                          : choose(score, moved, channels, i);
      Channel* const channel = &channels[moved[i].channel];
      channel->owner = channel->owner ? channel->owner : part;
      channel->is_shared |= !part->is_drums && !are_together(channel->owner, part);
      channel->load += parts[i].load;
    }
  }
}

/// A guest on a channel has no say in its volume or pedal.
static CpStatus pass_on(const CpScore* score, CpPartMessage message, Part* parts,
                        const Channel* channels, CpScoreBuilder* builder, CpError* error) {
  const Channel* const channel = &channels[builder->parts[message.part].channel];
  if (message.kind == CP_MESSAGE_PROGRAM && channel->is_shared) {
    parts[message.part].program = message.data[0];
    return CP_OK;
  }
  return are_together(channel->owner, &score->parts[message.part])
             ? cp_builder_add_message(builder, message, error)
             : CP_OK;
}

/// Sounding notes keep their instrument when the program changes. Every note sends its own, since
/// the accompanist may leave out the part that played before.
static CpStatus take_turn(CpNote* note, int program, Channel* channel, CpScoreBuilder* builder,
                          CpError* error) {
  const bool changes = program != channel->program;
  note->quarter = channel->quarter =
      fmax(note->quarter, channel->quarter + (changes ? TURN_QUARTERS : 0));
  channel->program = program;
  const CpPartMessage change = {note->quarter, note->part, CP_MESSAGE_PROGRAM, {(uint8_t)program}};
  return cp_builder_add_message(builder, change, error);
}

static int compare_places(const void* first, const void* second, void* context) {
  const CpPartMessage* const messages = context;
  const size_t a = *(const size_t*)first;
  const size_t b = *(const size_t*)second;
  return messages[a].quarter != messages[b].quarter
             ? (messages[a].quarter > messages[b].quarter ? 1 : -1)
             : (a > b) - (a < b);
}

CpStatus cp_perform_restore_order(CpScoreBuilder* builder, CpError* error) {
  const size_t count = builder->score.n_messages;
  size_t* const order = calloc(count + 1, sizeof *order);
  CpPartMessage* const sorted = order ? calloc(count + 1, sizeof *sorted) : NULL;
  if (!sorted) {
    free(order);
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < count; ++i) {
    order[i] = i;
  }
  qsort_r(order, count, sizeof *order, compare_places, builder->messages);
  for (size_t i = 0; i < count; ++i) {
    sorted[i] = builder->messages[order[i]];
  }
  free(order);
  free(builder->messages);
  builder->messages = sorted;
  builder->score.n_notes += builder->score.n_drum_notes;
  builder->score.n_drum_notes = 0;
  return cp_builder_sort_notes(builder, error);
}

CpStatus cp_perform_channels(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  Part* const parts = calloc(score->n_parts + 1, sizeof *parts);
  if (!parts) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < score->n_parts; ++i) {
    parts[i].program = score->parts[i].program;
  }
  for (size_t i = 0; i < score->n_notes + score->n_messages; ++i) {
    ++parts[i < score->n_notes ? score->notes[i].part : score->messages[i - score->n_notes].part]
          .load;
  }
  Channel channels[CP_MIDI_CHANNELS];
  for (int i = 0; i < CP_MIDI_CHANNELS; ++i) {
    channels[i] = (Channel){.program = -1, .quarter = -1};
  }
  assign(score, parts, builder->parts, channels);

  CpStatus status = CP_OK;
  size_t next = 0;
  for (size_t i = 0; i <= builder->score.n_notes && status == CP_OK; ++i) {
    CpNote* const note = i < builder->score.n_notes ? &builder->notes[i] : NULL;
    for (; next < score->n_messages && (!note || score->messages[next].quarter <= note->quarter) &&
           status == CP_OK;
         ++next) {
      status = pass_on(score, score->messages[next], parts, channels, builder, error);
    }
    Channel* const channel = note ? &channels[builder->parts[note->part].channel] : NULL;
    if (status == CP_OK && channel && channel->is_shared) {
      status = take_turn(note, parts[note->part].program, channel, builder, error);
    }
  }
  free(parts);
  return status;
}
