#include "engine/command.h"

#include <math.h>
#include <string.h>

static bool is_amount(double value) {
  return isfinite(value) && value >= 0;
}

bool cp_command_is_valid(const CpCommand* command, size_t n_pieces) {
  switch (command->kind) {
  case CP_COMMAND_LOCATE:
    return command->piece < n_pieces && is_amount(command->quarter) && command->expected_bpm == 0;
  case CP_COMMAND_START:
    return command->count_in_bars >= 0 && is_amount(command->bpm);
  case CP_COMMAND_DISCOUNT:
  case CP_COMMAND_PLAY:
    return command->n_midi > 0 && command->n_midi <= CP_MAX_MIDI_BYTES &&
           command->midi[0] >= 0x80 && (command->midi[1] | command->midi[2]) < 0x80;
  case CP_COMMAND_GAP:
    return is_amount(command->gap_s);
  case CP_COMMAND_VOLUME:
    return command->volume_db >= CP_MIN_VOLUME_DB && command->volume_db <= CP_MAX_VOLUME_DB;
  case CP_COMMAND_TEMPO:
    return is_amount(command->tempo_scale);
  case CP_COMMAND_LOOP:
    return is_amount(command->loop.from_quarter) && command->loop.count_in_bars >= 0 &&
           is_amount(command->loop.to_quarter - command->loop.from_quarter);
  case CP_COMMAND_LEAD_IN:
    return command->lead_in_bars >= 0 && command->lead_in_bars <= CP_MAX_LEAD_IN_BARS;
  case CP_COMMAND_GUIDE:
  case CP_COMMAND_NOTE:
  case CP_COMMAND_HOLD:
  case CP_COMMAND_RESUME:
  case CP_COMMAND_FINISH:
    return true;
  default:
    return false;
  }
}

void cp_command_apply(const CpCommand* command, CpFollower* follower) {
  if (command->kind == CP_COMMAND_LOST) {
    cp_follower_skip(follower, command->n_lost);
  } else if (command->kind == CP_COMMAND_GAP) {
    cp_follower_miss(follower, command->gap_s);
  } else if (command->kind == CP_COMMAND_LOCATE) {
    cp_follower_locate_piece(follower, command->piece, command->quarter, command->expected_bpm);
  } else if (command->kind == CP_COMMAND_DISCOUNT || command->kind == CP_COMMAND_PLAY) {
    CpMidiMessage message = {.frame = command->frame, .n_midi = command->n_midi};
    memcpy(message.midi, command->midi, sizeof message.midi);
    (command->kind == CP_COMMAND_PLAY ? cp_follower_play : cp_follower_discount)(follower,
                                                                                 &message);
  }
}
