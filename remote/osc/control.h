// Takes commands over OSC. A command is an address under /collaparte/, with at most one value that
// matters, which follows in the address or is the first argument.
#ifndef COLLAPARTE_REMOTE_OSC_CONTROL_H
#define COLLAPARTE_REMOTE_OSC_CONTROL_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>

/// Its text is the sender's, so make it printable before showing it.
typedef struct {
  const char* verb;   ///< "goto" for /collaparte/goto/12, or the whole of a foreign address
  const char* value;  ///< A number in its shortest form, or a string; empty if there is none
  bool is_release;    ///< The argument is 0 or false, as a button sends when it is let go
  bool is_in_address; ///< Whether `value` came from the address
} CpOscCommand;

typedef void CpOnOscCommand(void* context, const CpOscCommand* command);

typedef struct CpOscControl CpOscControl;

/// Listens on "[ADDRESS:]PORT". With no address, only this machine can reach it.
CpStatus cp_osc_control_new(const char* endpoint, CpOscControl** control, CpError* error);
void cp_osc_control_free(CpOscControl* control);

/// For poll().
int cp_osc_control_descriptor(const CpOscControl* control);

/// Passes on the commands of some waiting packets, and returns soon even in a flood. What is not
/// OSC is dropped.
void cp_osc_control_receive(CpOscControl* control, CpOnOscCommand* on_command, void* context);

/// The same for one packet, which it alters.
void cp_osc_control_parse(char* bytes, size_t size, CpOnOscCommand* on_command, void* context);

/// Sends /collaparte/error to the sender of the command that is being passed on.
void cp_osc_control_refuse(CpOscControl* control, const char* reason);

#endif
