// A resampler for a process callback, whose rates another thread may change while it runs.
#ifndef COLLAPARTE_JACK_CLIENT_CONVERTER_H
#define COLLAPARTE_JACK_CLIENT_CONVERTER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct CpConversion CpConversion;

/// All zero is one that copies.
typedef struct {
  CpConversion* _Atomic present;
  CpConversion* made; ///< Every one so far, since the callback may still be using any
} CpConverter;

/// For one thread at a time. Returns false, and changes nothing, if memory ran out.
bool cp_converter_set(CpConverter* converter, unsigned from_rate, unsigned to_rate);
void cp_converter_clear(CpConverter* converter);

/// Converts until the input or the output runs out, and sets both counts to what it used.
/// Real-time safe.
void cp_converter_run(CpConverter* converter, const float* input, size_t* n_input, float* output,
                      size_t* n_output);

#endif
