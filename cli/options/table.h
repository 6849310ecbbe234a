// Options, each described once for both the parser and the help.
#ifndef COLLAPARTE_CLI_OPTIONS_TABLE_H
#define COLLAPARTE_CLI_OPTIONS_TABLE_H

#include <stddef.h>

enum {
  CP_MAX_OPTIONS = 96, ///< Of one command
  CP_MAX_CHOICES = 12,
};

/// The type of the field that an option sets.
typedef enum {
  CP_OPTION_FLAG,    ///< bool
  CP_OPTION_TEXT,    ///< const char*
  CP_OPTION_PATH,    ///< const char*; in a settings file it counts from that file's folder
  CP_OPTION_LIST,    ///< CpTextList
  CP_OPTION_INTEGER, ///< int
  CP_OPTION_COUNT,   ///< int, whose value may be left out to mean 1
  CP_OPTION_NUMBER,  ///< double
  CP_OPTION_TEMPO,   ///< CpTempoHint
  CP_OPTION_CHOICE,  ///< int, the index of a word in `choices`
  CP_OPTION_DEVICE,  ///< CpDevice
} CpOptionType;

typedef struct {
  const char* name;
  const char* value; ///< What the help calls its value; NULL for a flag
  unsigned commands; ///< The CpCommandBit of each command that takes it; 0 in a tool's own table
  CpOptionType type;
  size_t offset;    ///< Of its field in CpOptions, or in the tool's settings
  double min, max;  ///< For numbers
  const char* help; ///< NULL leaves it out of the help
  const char* choices[CP_MAX_CHOICES];
} CpOption;

/// For an entry of a table: the type and place of a field of the struct `Settings`.
#define CP_FIELD(Settings, kind, field)                                                            \
  .type = CP_OPTION_##kind, .offset = offsetof(Settings, field)

/// The commands that take --config, as CpCommandBit.
#define CP_FOR_CONFIG (CP_FOR_LIVE | CP_FOR_REPLAY | CP_FOR_ALIGN)

/// Those that set CpOptions, in the order of the help. Ends with an entry that has no name.
extern const CpOption cp_option_table[];

#endif
