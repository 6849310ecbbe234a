// A QR code, drawn in the terminal for a tablet's camera.
#ifndef COLLAPARTE_CLI_TERMINAL_QR_CODE_H
#define COLLAPARTE_CLI_TERMINAL_QR_CODE_H

#include <stdio.h>

void cp_qr_code_print(const char* text, FILE* stream);

#endif
