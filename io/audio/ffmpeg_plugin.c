// All that calls FFmpeg, which brings over a hundred libraries with it and is slow to load.
#include "base/error.h"
#include "io/audio/decoder.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>
#include <libswresample/swresample.h>
#include <sys/param.h>
#include <unistd.h>

/// Containers that hold their own audio. Playlists and scripts, which name other files, are not
/// here.
static const char FORMATS[] =
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv";

enum {
  IO_BYTES = 1 << 16,
  SILENCE_FRAMES = 4096,
  ID3V1_BYTES = 128,
  MAX_OGG_PAGE_BYTES = 65307,
  MP3_DELAY_FRAMES = 529, // Of any decoder
};

static const double MIN_GAP_S = 0.1; // Less is the jitter of timestamps
static const double MAX_GAP_S = 60;  // More is a corrupt one
static const double SLACK_S = 0.2;   // Encoders differ over whether their padding counts as length
static const double CLOCK_DRIFT = 1e-3; // Between a sound card and the clock of the timestamps

typedef struct {
  int format, rate, n_channels;
} Shape;

/// Watches the bytes go by for the file's first eight, which come again where `cat` joined another.
typedef struct {
  uint64_t opening, last;
  int64_t position;
  int64_t reopened_bytes; ///< Up to their furthest return, or 0
} Watch;

typedef struct {
  AVIOContext* io;
  Watch watch;
  AVFormatContext* container;
  AVStream* stream;
  AVCodecContext* codec;
  AVPacket* packet;
  AVFrame* frame;
  SwrContext* converter; ///< From `shape` to that of the first frame, as float
  Shape shape;
  float* block;
  unsigned block_bytes;

  int result;         ///< Of decoding `frame`, which is yet to be given if this is 0
  double due_s;       ///< The timestamp that the next frame should have
  size_t n_silent;    ///< Frames to give before `frame`
  bool has_dropped;   ///< A packet since the last frame
  int64_t read_bytes; ///< Up to the end of the last packet
  int64_t packet_at;  ///< Where that starts, or in Ogg its page
} State;

#if LIBSWRESAMPLE_VERSION_INT >= AV_VERSION_INT(4, 5, 100) // FFmpeg 5.1
static Shape shape_of(const AVFrame* frame) {
  return (Shape){frame->format, frame->sample_rate, frame->ch_layout.nb_channels};
}

static void make_converter(SwrContext** converter, Shape in, Shape out) {
  AVChannelLayout layouts[2];
  av_channel_layout_default(&layouts[0], in.n_channels);
  av_channel_layout_default(&layouts[1], out.n_channels);
  swr_alloc_set_opts2(converter, &layouts[1], out.format, out.rate, &layouts[0], in.format, in.rate,
                      0, NULL);
}
#else
static Shape shape_of(const AVFrame* frame) {
  return (Shape){frame->format, frame->sample_rate, frame->channels};
}

static void make_converter(SwrContext** converter, Shape in, Shape out) {
  *converter =
      swr_alloc_set_opts(NULL, av_get_default_channel_layout(out.n_channels), out.format, out.rate,
                         av_get_default_channel_layout(in.n_channels), in.format, in.rate, 0, NULL);
}
#endif

static void watch_bytes(Watch* watch, const uint8_t* bytes, ssize_t count) {
  static const uint64_t COMPARED = 0xFFFFFF00FFFFFFFF; // In an mp4, the fourth is a length
  Watch now = *watch;
  for (ssize_t i = 0; i < count; ++i) {
    now.last = now.last << 8U | bytes[i];
    if (++now.position == sizeof now.last) {
      now.opening = now.last;
    } else if (((now.last ^ now.opening) & COMPARED) == 0) {
      now.reopened_bytes = MAX(now.reopened_bytes, now.position);
    }
  }
  *watch = now;
}

static int read_bytes(void* context, uint8_t* bytes, int size) {
  const CpDecoder* const decoder = context;
  const ssize_t n_read = TEMP_FAILURE_RETRY(read(decoder->descriptor, bytes, (size_t)size));
  State* const state = decoder->state;
  // Of a file that can be read again, only the two ends need be watched.
  if (!decoder->n_bytes || state->watch.position == 0 || state->result == AVERROR_EOF) {
    watch_bytes(&state->watch, bytes, n_read);
  }
  return n_read > 0 ? (int)n_read : n_read == 0 ? AVERROR_EOF : AVERROR(errno);
}

static int64_t seek(void* context, int64_t offset, int whence) {
  const CpDecoder* const decoder = context;
  if (whence & AVSEEK_SIZE) {
    return decoder->n_bytes;
  }
  const off_t position = lseek(decoder->descriptor, offset, whence & ~AVSEEK_FORCE);
  if (position >= 0) {
    ((State*)decoder->state)->watch.position = position;
  }
  return position;
}

static int open_io(CpDecoder* decoder, State* state) {
  uint8_t* const buffer = av_malloc(IO_BYTES);
  state->io = buffer ? avio_alloc_context(buffer, IO_BYTES, false, decoder, read_bytes, NULL,
                                          decoder->n_bytes ? seek : NULL)
                     : NULL;
  if (!state->io) {
    av_free(buffer);
  }
  return state->io ? 0 : AVERROR(ENOMEM);
}

/// FFmpeg reads through our descriptor, and is allowed no protocol by which to open anything else.
/// With no `format`, it finds one.
static int open_container(State* state, const char* path, const char* format) {
  AVDictionary* options = NULL;
  int result = AVERROR(ENOMEM);
  if ((state->container = avformat_alloc_context()) &&
      av_dict_set(&options, "protocol_whitelist", "none", 0) >= 0 &&
      av_dict_set(&options, "format_whitelist", FORMATS, 0) >= 0 &&
      av_dict_set(&options, "ignore_length", "1", 0) >= 0) { // Of a WAV that is piped or unfinished
    state->container->pb = state->io;
    result = avformat_open_input(&state->container, path,
                                 format ? av_find_input_format(format) : NULL, &options);
  }
  av_dict_free(&options);
  return result < 0 ? result : avformat_find_stream_info(state->container, NULL);
}

static int open_codec(State* state) {
  const int index = av_find_best_stream(state->container, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
  if (index < 0) {
    return index;
  }
  for (unsigned i = 0; i < state->container->nb_streams; ++i) {
    state->container->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  state->stream = state->container->streams[index];
  const AVCodec* const codec = avcodec_find_decoder(state->stream->codecpar->codec_id);
  if (!codec) {
    return AVERROR_DECODER_NOT_FOUND;
  }
  state->codec = avcodec_alloc_context3(codec);
  state->packet = state->packet ? state->packet : av_packet_alloc();
  state->frame = state->frame ? state->frame : av_frame_alloc();
  if (!state->codec || !state->packet || !state->frame ||
      avcodec_parameters_to_context(state->codec, state->stream->codecpar) < 0) {
    return AVERROR(ENOMEM);
  }
  state->codec->pkt_timebase = state->stream->time_base;
  return avcodec_open2(state->codec, codec, NULL);
}

static bool is_format(const State* state, const char* name) {
  return strcmp(state->container->iformat->name, name) == 0;
}

/// FFmpeg stops where a chain changes its codec, so that link is opened as a file of its own.
static int open_next_link(State* state) {
  static const uint64_t FIRST_PAGE = 0x4F67675300020000; // "OggS", its flag, and no samples yet
  uint64_t last = 0;
  int64_t at = avio_seek(state->io, state->packet_at + 1, SEEK_SET);
  for (; at >= 0 && last != FIRST_PAGE && at - state->packet_at < 2L * MAX_OGG_PAGE_BYTES; ++at) {
    last = last << 8U | (uint8_t)avio_r8(state->io);
  }
  state->packet_at = at - (int64_t)sizeof last;
  if (last != FIRST_PAGE || avio_seek(state->io, state->packet_at, SEEK_SET) < 0) {
    return AVERROR_INVALIDDATA;
  }
  avcodec_free_context(&state->codec);
  avformat_close_input(&state->container);
  state->io->seekable = 0; // Or it would look for a length among the later links
  const int result = open_container(state, "", "ogg");
  const int opened = result < 0 ? result : open_codec(state);
  return opened == AVERROR_EOF ? AVERROR_INVALIDDATA : opened;
}

/// A FLAC frame ends in its own checksum, which leaves no remainder.
static bool is_broken_flac(const State* state) {
  return is_format(state, "flac") && av_crc(av_crc_get_table(AV_CRC_16_ANSI), 0,
                                            state->packet->data, (size_t)state->packet->size);
}

/// Passes over packets that are not audio, such as the tags between two MP3s.
static int decode_frame(State* state) {
  int result = 0;
  while ((result = avcodec_receive_frame(state->codec, state->frame)) < 0 &&
         result != AVERROR_EOF) {
    state->has_dropped |= result != AVERROR(EAGAIN);
    result = av_read_frame(state->container, state->packet);
    if (result == AVERROR_EOF) {
      result = avcodec_send_packet(state->codec, NULL);
    } else if (result < 0 && is_format(state, "ogg")) {
      result = open_next_link(state);
    } else if (result >= 0 && state->packet->stream_index == state->stream->index) {
      state->packet_at = MAX(state->packet_at, state->packet->pos);
      state->read_bytes = avio_tell(state->io);
      state->has_dropped |=
          avcodec_send_packet(state->codec, state->packet) < 0 || is_broken_flac(state);
    }
    av_packet_unref(state->packet);
    if (result < 0) {
      break;
    }
  }
  return result;
}

/// Whether it is a mere row of frames, as MP3 and Ogg are, whose timestamps may start afresh.
static bool is_bare(const State* state) {
  return state->container->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_GENERIC_INDEX);
}

/// A film's sound may pause, and then silence keeps its time.
static void advance(const CpDecoder* decoder, State* state) {
  state->result = decode_frame(state);
  const AVFrame* const frame = state->frame;
  if (state->result < 0 || is_bare(state) || frame->pts == AV_NOPTS_VALUE) {
    return;
  }
  const double start_s = (double)frame->pts * av_q2d(state->stream->time_base);
  const double gap_s = start_s - state->due_s;
  if (gap_s > (state->has_dropped ? MIN_GAP_S : MAX_GAP_S)) {
    state->result = AVERROR_INVALIDDATA;
  } else if (gap_s > MIN_GAP_S) {
    state->n_silent = (size_t)(gap_s * decoder->rate);
  }
  state->due_s = start_s + (double)frame->nb_samples / frame->sample_rate;
  state->has_dropped = false;
}

static double stated_s(const State* state) {
  if (state->stream->duration > 0) {
    return (double)state->stream->duration * av_q2d(state->stream->time_base);
  }
  // Matroska states its last timestamp, and the first need not be 0.
  const double start = fmax((double)state->container->start_time, 0);
  return fmax((double)state->container->duration - start, 0) / AV_TIME_BASE;
}

static CpStatus open_file(CpDecoder* decoder, CpError* error) {
  State* const state = decoder->state = calloc(1, sizeof *state);
  if (!state) {
    return CP_OUT_OF_MEMORY(error);
  }
  av_log_set_level(AV_LOG_QUIET);
  state->due_s = INFINITY;
  int result = open_io(decoder, state);
  result = result < 0 ? result : open_container(state, decoder->path, NULL);
  if (result >= 0 && (result = open_codec(state)) >= 0) {
    advance(decoder, state); // Only a frame tells the true rate of some codecs
    result = state->result;
  }
  if (result == AVERROR_STREAM_NOT_FOUND || (result == AVERROR_EOF && state->codec)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file holds no audio", decoder->path);
  }
  if (result < 0 || state->frame->sample_rate <= 0) {
    return CP_FAIL(error, result == AVERROR(ENOMEM) ? CP_ERR_MEMORY : CP_ERR_FORMAT,
                   "%s: cannot be read as audio: %s", decoder->path,
                   result == AVERROR(ENOMEM) ? "out of memory"
                   : decoder->n_bytes        ? "it is of another kind, or cut short"
                                      : "it is of another kind, or of one that cannot be piped");
  }
  decoder->rate = state->frame->sample_rate;
  decoder->n_channels = shape_of(state->frame).n_channels;
  decoder->is_16_bit = state->stream->codecpar->codec_id == AV_CODEC_ID_PCM_S16LE;
  decoder->n_frames =
      decoder->n_bytes ? (uint64_t)fmin(stated_s(state) * decoder->rate, 0x1p62) : 0;
  return CP_OK;
}

/// That of the ASF object at an offset, or 0 in a pipe.
static uint64_t object_bytes(const CpDecoder* decoder, uint64_t offset) {
  uint8_t head[24]; // A GUID and the size
  return pread(decoder->descriptor, head, sizeof head, (off_t)offset) == sizeof head
             ? AV_RL64(head + 16)
             : 0;
}

static bool is_cut(const CpDecoder* decoder, const State* state) {
  const AVFormatContext* const container = state->container;
  // Ogg's length is that of its whole pages, so a cut shows as a piece of one.
  if (is_format(state, "ogg") && container->nb_streams == 1 &&
      decoder->n_bytes - state->read_bytes > ID3V1_BYTES) {
    return true;
  }
  // Trimming by copying leaves FLAC the length of its source, but unlike a cut it breaks no frame.
  if (is_format(state, "flac")) {
    return state->has_dropped && decoder->n_decoded < decoder->n_frames;
  }
  const uint64_t header_bytes = is_format(state, "asf") ? object_bytes(decoder, 0) : 0;
  if (header_bytes &&
      header_bytes + object_bytes(decoder, header_bytes) > (uint64_t)decoder->n_bytes) {
    return true;
  }
  // A chain's is its last link's samples at the first link's rate. A film's may be its picture's.
  const bool is_stated =
      container->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE &&
      state->shape.rate == decoder->rate &&
      ((state->stream->duration > 0 && !is_format(state, "asf")) || container->nb_streams == 1);
  return is_stated && (double)decoder->n_decoded + SLACK_S * decoder->rate <
                          (double)decoder->n_frames * (1 - CLOCK_DRIFT);
}

/// FFmpeg reads on into a second file of some kinds, and passes over one of others.
static bool has_unread_file(CpDecoder* decoder, const State* state) {
  seek(decoder, state->read_bytes, SEEK_SET); // A pipe's bytes have been watched up to where it is
  for (uint8_t rest[IO_BYTES]; read_bytes(decoder, rest, sizeof rest) > 0;) {
  }
  return !is_bare(state) && state->watch.reopened_bytes > state->read_bytes;
}

static bool make_room(CpDecoder* decoder, State* state, size_t n_frames) {
  av_fast_malloc(&state->block, &state->block_bytes,
                 n_frames * (size_t)decoder->n_channels * sizeof(float));
  decoder->block = state->block;
  return state->block != NULL;
}

/// Joined files may differ in rate or channels, and are all given as the first.
static int convert(CpDecoder* decoder, State* state) {
  const Shape shape = shape_of(state->frame);
  if (memcmp(&shape, &state->shape, sizeof shape) != 0) {
    swr_free(&state->converter);
    make_converter(&state->converter, shape,
                   (Shape){AV_SAMPLE_FMT_FLT, decoder->rate, decoder->n_channels});
    if (!state->converter || swr_init(state->converter) < 0) {
      return AVERROR_INVALIDDATA;
    }
    // FFmpeg drops the delay only where a LAME header tells of it, and then starts later than 0.
    if (!state->shape.rate && state->codec->codec_id == AV_CODEC_ID_MP3 && is_bare(state) &&
        state->frame->pts == 0) {
      swr_drop_output(state->converter, MP3_DELAY_FRAMES);
    }
    state->shape = shape;
  }
  const int most = swr_get_out_samples(state->converter, state->frame->nb_samples);
  if (most < 0 || !make_room(decoder, state, (size_t)most)) {
    return AVERROR(ENOMEM);
  }
  return swr_convert(state->converter, &(uint8_t*){(uint8_t*)state->block}, most,
                     (const uint8_t**)state->frame->extended_data, state->frame->nb_samples);
}

static CpStatus next_block(CpDecoder* decoder, CpError* error) {
  State* const state = decoder->state;
  if (state->n_silent) {
    if (!make_room(decoder, state, SILENCE_FRAMES)) {
      return CP_OUT_OF_MEMORY(error);
    }
    memset(state->block, 0, state->block_bytes);
    decoder->block_frames = MIN(state->n_silent, SILENCE_FRAMES);
    state->n_silent -= decoder->block_frames;
  }
  while (decoder->block_frames == 0 && state->result >= 0) {
    const int n_frames = convert(decoder, state);
    if (n_frames < 0) {
      state->result = n_frames;
    } else {
      decoder->block_frames = (size_t)n_frames;
      advance(decoder, state);
    }
  }
  if (decoder->block_frames) {
    return CP_OK;
  }
  if (state->result == AVERROR_EOF && !is_cut(decoder, state)) {
    return has_unread_file(decoder, state) ? CP_DECODER_FAIL_JOINED(decoder, error) : CP_OK;
  }
  return state->result == AVERROR(ENOMEM) ? CP_OUT_OF_MEMORY(error)
                                          : CP_DECODER_FAIL_CUT(decoder, error);
}

static void close_file(void* context) {
  State* const state = context;
  av_free(state->block);
  swr_free(&state->converter);
  av_frame_free(&state->frame);
  av_packet_free(&state->packet);
  avcodec_free_context(&state->codec);
  avformat_close_input(&state->container);
  if (state->io) {
    av_free(state->io->buffer);
  }
  avio_context_free(&state->io);
  free(state);
}

CP_API const CpDecoding cp_ffmpeg_plugin = {open_file, next_block, close_file};
