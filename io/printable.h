// File names, made safe to show.
#ifndef COLLAPARTE_IO_PRINTABLE_H
#define COLLAPARTE_IO_PRINTABLE_H

/// Returns a copy to be freed, or NULL if memory ran out. Control characters, backslashes and bytes
/// that are not UTF-8 become \xNN, so different texts stay different.
char* cp_printable_new(const char* text);

#endif
