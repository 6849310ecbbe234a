#include "gpu/pitch_net/weights.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weights.bin is little-endian");
_Static_assert(sizeof cp_net_weights == CP_NET_WEIGHTS_BYTES, "weights.bin does not fit layout.h");

__asm__(".pushsection .rodata\n"
        ".balign 64\n"
        ".globl cp_net_weights\n"
        ".hidden cp_net_weights\n"
        "cp_net_weights:\n"
        ".incbin \"" CP_NET_WEIGHTS_PATH "\"\n"
        ".popsection");
