// The warper on the CPU.
#ifndef COLLAPARTE_GPU_REMAS_WARPER_CPU_H
#define COLLAPARTE_GPU_REMAS_WARPER_CPU_H

#include "gpu/remas/warper.h"

/// Takes the plan's arrays over, and leaves NULL in their place. Returns NULL if memory ran out.
CpWarper* cp_cpu_warper_new(CpWarperPlan* plan);

#endif
