#include "jack_client/converter.h"

#include <speex/speex_resampler.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct CpConversion {
  unsigned from_rate, to_rate;
  SpeexResamplerState* resampler;
  CpConversion* earlier;
};

static CpConversion* find_or_make(CpConverter* converter, unsigned from_rate, unsigned to_rate) {
  for (CpConversion* made = converter->made; made; made = made->earlier) {
    if (made->from_rate == from_rate && made->to_rate == to_rate) {
      return made;
    }
  }
  CpConversion* const conversion = malloc(sizeof *conversion);
  SpeexResamplerState* const resampler =
      conversion
          ? speex_resampler_init(1, from_rate, to_rate, SPEEX_RESAMPLER_QUALITY_DESKTOP, NULL)
          : NULL;
  if (!resampler) {
    free(conversion);
    return NULL;
  }
  speex_resampler_skip_zeros(resampler);
  *conversion = (CpConversion){from_rate, to_rate, resampler, converter->made};
  return converter->made = conversion;
}

bool cp_converter_set(CpConverter* converter, unsigned from_rate, unsigned to_rate) {
  CpConversion* conversion = NULL;
  if (from_rate != to_rate && !(conversion = find_or_make(converter, from_rate, to_rate))) {
    return false;
  }
  converter->present = conversion;
  return true;
}

void cp_converter_clear(CpConverter* converter) {
  converter->present = NULL;
  for (CpConversion* made = NULL; (made = converter->made);) {
    converter->made = made->earlier;
    speex_resampler_destroy(made->resampler);
    free(made);
  }
}

void cp_converter_run(CpConverter* converter, const float* input, size_t* n_input, float* output,
                      size_t* n_output) {
  const CpConversion* const conversion = converter->present;
  if (!conversion) {
    *n_input = *n_output = MIN(*n_input, *n_output);
    memcpy(output, input, *n_output * sizeof *output);
    return;
  }
  spx_uint32_t n_in = (spx_uint32_t)*n_input;
  spx_uint32_t n_out = (spx_uint32_t)*n_output;
  speex_resampler_process_float(conversion->resampler, 0, input, &n_in, output, &n_out);
  *n_input = n_in;
  *n_output = n_out;
}
