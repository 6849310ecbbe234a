#include "io/midi_file.h"

#include "base/grow.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

void cp_midi_file_add(CpMidiFile* file, CpMidiItem item) {
  item.order = file->count;
  file->lacks_memory |= CP_APPEND(file->items, file->count, item, NULL) != CP_OK;
}

static bool ends_note(const CpMidiItem* item) {
  return cp_midi_kind(item->bytes) == CP_MIDI_NOTE_OFF && !item->keeps_order;
}

static int compare_items(const void* a, const void* b) {
  const CpMidiItem* const left = a;
  const CpMidiItem* const right = b;
  if (left->track != right->track) {
    return left->track - right->track;
  }
  if (left->tick != right->tick) {
    return left->tick < right->tick ? -1 : 1;
  }
  if (ends_note(left) != ends_note(right)) {
    return ends_note(left) ? -1 : 1;
  }
  return (left->order > right->order) - (left->order < right->order);
}

// Seven bits a byte, highest first, in at most four bytes.
static void put_number(FILE* stream, uint64_t number) {
  for (unsigned shift = 21; shift > 0; shift -= 7) {
    if (number >> shift) {
      fputc((int)(0x80U | (number >> shift & 0x7FU)), stream);
    }
  }
  fputc((int)(number & 0x7FU), stream);
}

static void put_item(FILE* stream, const CpMidiItem* item) {
  if (item->text) {
    fwrite(item->bytes, 1, 2, stream);
    put_number(stream, strlen(item->text));
    fputs(item->text, stream);
  } else if (item->bytes[0] == CP_MIDI_META) {
    fwrite(item->bytes, 1, 3U + item->bytes[2], stream);
  } else if (item->bytes[0] == CP_MIDI_FILE_SYSEX) {
    fwrite(item->bytes, 1, 2U + item->bytes[1], stream);
  } else {
    fwrite(item->bytes, 1, cp_midi_size(item->bytes), stream);
  }
}

static bool put_track(FILE* stream, const CpMidiItem** next, const CpMidiItem* end, int track) {
  fwrite("MTrk\0\0\0\0", 1, 8, stream);
  const long start = ftell(stream);
  for (int64_t tick = 0; *next < end && (*next)->track == track; tick = (*next)++->tick) {
    put_number(stream, (uint64_t)((*next)->tick - tick));
    put_item(stream, *next);
  }
  fwrite("\0\xFF\x2F\0", 1, 4, stream);
  const uint32_t length = htobe32((uint32_t)(ftell(stream) - start));
  return fseek(stream, start - (long)sizeof length, SEEK_SET) == 0 &&
         fwrite(&length, sizeof length, 1, stream) == 1 && fseek(stream, 0, SEEK_END) == 0;
}

bool cp_midi_file_write(CpMidiFile* file, FILE* stream) {
  if (file->lacks_memory || file->count == 0) {
    errno = file->lacks_memory ? ENOMEM : ENODATA;
    return false;
  }
  qsort(file->items, file->count, sizeof *file->items, compare_items);
  const int n_tracks = file->items[file->count - 1].track + 1;
  const uint16_t header[] = {0, htobe16(6), htobe16(1), htobe16((uint16_t)n_tracks),
                             htobe16(CP_MIDI_TICKS)};
  fputs("MThd", stream);
  fwrite(header, sizeof header, 1, stream);
  const CpMidiItem* next = file->items;
  bool is_written = true;
  for (int track = 0; track < n_tracks && is_written; ++track) {
    is_written = put_track(stream, &next, file->items + file->count, track);
  }
  return is_written;
}
