// Every option, described once for both the parser and the help.
#ifndef COLLAPARTE_CLI_OPTION_TABLE_H
#define COLLAPARTE_CLI_OPTION_TABLE_H

#include <stddef.h>

enum {
  CP_MAX_OPTIONS = 64
};

/// The type of the field that an option sets.
typedef enum {
  CP_OPTION_FLAG,    ///< bool
  CP_OPTION_TEXT,    ///< const char*
  CP_OPTION_LIST,    ///< CpTextList
  CP_OPTION_INTEGER, ///< int
  CP_OPTION_NUMBER,  ///< double
  CP_OPTION_CHOICE,  ///< int, the index of a word in `choices`
  CP_OPTION_DEVICE,  ///< CpDevice
} CpOptionType;

typedef struct {
  const char* name;
  const char* value; ///< What the help calls its value; NULL for a flag
  unsigned commands; ///< The CpCommandBit of each command that takes it
  CpOptionType type;
  size_t offset;   ///< Of its field in CpOptions
  double min, max; ///< For numbers
  const char* help;
  const char* choices[2];
} CpOption;

/// In the order of the help. Ends with an entry that has no name.
extern const CpOption cp_option_table[];

#endif
