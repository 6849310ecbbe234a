#include "cli/terminal/qr_code.h"

#include <qrencode.h>
#include <stdbool.h>
#include <unistd.h>

enum {
  MARGIN = 4 // The standard's quiet zone
};

static bool is_dark(const QRcode* code, int x, int y) {
  return x >= 0 && x < code->width && y >= 0 && y < code->width &&
         code->data[y * code->width + x] & 1;
}

void cp_qr_code_print(const char* text, FILE* stream) {
  static const char* const blocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
  const bool has_colours = isatty(fileno(stream));
  QRcode* const code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);
  for (int y = -MARGIN; code && y < code->width + MARGIN; y += 2) {
    fputs(has_colours ? "\033[30;107m" : "", stream); // Black on white, whatever the theme
    for (int x = -MARGIN; x < code->width + MARGIN; ++x) {
      fputs(blocks[is_dark(code, x, y)][is_dark(code, x, y + 1)], stream);
    }
    fputs(has_colours ? "\033[0m\n" : "\n", stream);
  }
  QRcode_free(code);
}
