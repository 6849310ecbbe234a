// Messages on stderr.
#ifndef COLLAPARTE_CLI_TERMINAL_MESSAGE_H
#define COLLAPARTE_CLI_TERMINAL_MESSAGE_H

/// Makes a terminal wipe the line that the cursor is on.
#define CP_CLEAR_LINE "\r\033[K"

/// Prints "collaparte: " and the text as one line. File names in it cannot command a terminal.
void cp_message(const char* text);

/// The same for a score that a repertoire goes without.
void cp_message_left_out(const char* text);

#endif
