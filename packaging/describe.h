// The program's commands and options, written out for man and for shells.
#ifndef COLLAPARTE_PACKAGING_DESCRIBE_H
#define COLLAPARTE_PACKAGING_DESCRIBE_H

#include "cli/commands.h"

// Each prints a whole file.
void cp_describe_man(void);
void cp_describe_bash(void);
void cp_describe_zsh(void);

#endif
