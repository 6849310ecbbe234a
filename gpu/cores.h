// The life of the pool's threads. They stay only while something retains the pool, so the library
// can be unloaded once its plans are freed.
#ifndef COLLAPARTE_GPU_CORES_H
#define COLLAPARTE_GPU_CORES_H

#include "collaparte/cores.h"

/// Keeps the threads from one cp_share_work() to the next. It starts none.
void cp_cores_retain(void);

/// The last to release the pool waits for its threads to end.
void cp_cores_release(void);

#endif
