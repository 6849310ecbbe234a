// Files that are built into the program.
#ifndef COLLAPARTE_BASE_EMBED_H
#define COLLAPARTE_BASE_EMBED_H

/// Defines a string that holds a text file.
#define CP_EMBED(symbol, path)                                                                     \
  extern const char(symbol)[];                                                                     \
  __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n"          \
          ".incbin \"" path "\"\n.byte 0\n.popsection")

#endif
