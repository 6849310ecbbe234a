#include "gpu/ear/weights.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weights.bin is little-endian");
_Static_assert(sizeof cp_ear_weights == CP_EAR_WEIGHTS_BYTES, "weights.bin does not fit layout.h");

__asm__(".pushsection .rodata\n"
        ".balign 64\n"
        ".globl cp_ear_weights\n"
        ".hidden cp_ear_weights\n"
        "cp_ear_weights:\n"
        ".incbin \"" CP_EAR_WEIGHTS_PATH "\"\n"
        ".popsection");
