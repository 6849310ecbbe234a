// What every choice between the CPU and a GPU weighs first.
#ifndef COLLAPARTE_BASE_GPU_START_H
#define COLLAPARTE_BASE_GPU_START_H

/// Starting CUDA takes 0.4 s, and a near thing is not worth a gigabyte of its libraries.
#define CP_GPU_START_S 0.65

#endif
