#include "cli/options/value.h"

#include "base/error.h"
#include "cli/options/options.h"
#include "io/device_name.h"
#include "remote/practice.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_number(const char* text, double min, double max, double* number) {
  char* end = NULL;
  *number = strtod(text, &end);
  return end != text && !*end && *number >= min && *number <= max;
}

static bool parse_integer(const char* text, double min, double max, int* integer) {
  double number = 0;
  const bool valid = parse_number(text, min, max, &number) && number == floor(number);
  *integer = valid ? (int)number : 0;
  return valid;
}

static CpStatus append(const CpOption* option, const char* text, CpTextList* list, CpError* error) {
  if (list->count == CP_MAX_REPEATS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s can be given at most %d times", option->name,
                   CP_MAX_REPEATS);
  }
  list->items[list->count++] = text;
  return CP_OK;
}

static CpStatus choose(const CpOption* option, const char* text, int* choice, CpError* error) {
  int count = 0;
  for (; count < CP_MAX_CHOICES && option->choices[count]; ++count) {
    if (strcasecmp(text, option->choices[count]) == 0) {
      *choice = count;
      return CP_OK;
    }
  }
  cp_explain(error, "--%s takes %s", option->name, option->choices[0]);
  for (int i = 1; i < count; ++i) {
    cp_explain_more(error, "%s%s", i + 1 < count ? ", " : " or ", option->choices[i]);
  }
  cp_explain_more(error, ", not '%s'", text);
  return CP_ERR_ARGUMENT;
}

CpStatus cp_option_set(const CpOption* option, const char* text, void* settings, CpError* error) {
  void* field = (char*)settings + option->offset;
  switch (option->type) {
  case CP_OPTION_FLAG:
    *(bool*)field = true;
    break;
  case CP_OPTION_TEXT:
  case CP_OPTION_PATH:
    *(const char**)field = text;
    break;
  case CP_OPTION_LIST:
    return append(option, text, field, error);
  case CP_OPTION_CHOICE:
    return choose(option, text, field, error);
  case CP_OPTION_INTEGER:
  case CP_OPTION_COUNT:
    if (!parse_integer(text, option->min, option->max, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "--%s takes a whole number from %.0f to %.0f, not '%s'", option->name,
                     option->min, option->max, text);
    }
    break;
  case CP_OPTION_NUMBER:
    if (!parse_number(text, option->min, option->max, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s takes a number from %g to %g, not '%s'",
                     option->name, option->min, option->max, text);
    }
    break;
  case CP_OPTION_TEMPO:
    if (!cp_parse_tempo(text, &((CpTempoHint*)field)->bpm, &((CpTempoHint*)field)->percent)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "--%s takes a number from %d to %d, not '%s'; or a share of the written "
                     "tempo, from %d%% to %d%%",
                     option->name, CP_MIN_TEMPO_BPM, CP_MAX_TEMPO_BPM, text, CP_MIN_TEMPO_PERCENT,
                     CP_MAX_TEMPO_PERCENT);
    }
    break;
  case CP_OPTION_DEVICE:
    if (!cp_device_parse(text, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s takes auto, cpu, gpu or gpu:N, not '%s'",
                     option->name, text);
    }
    break;
  }
  return CP_OK;
}
