// The library's thread pool, which shares work among the CPU's cores.
#ifndef COLLAPARTE_CORES_H
#define COLLAPARTE_CORES_H

#include "collaparte/status.h"

#include <stddef.h>

CP_BEGIN_DECLS

/// The items from `first` up to `end`.
typedef struct {
  size_t first, end;
  size_t core; ///< Below cp_core_count(). No two pieces of a job have the same at the same time
} CpPiece;

typedef void CpPieceWork(void* context, CpPiece piece);

/// The cores that this process may use, or OMP_NUM_THREADS.
CP_API size_t cp_core_count(void);

/// Does `work` on `count` items, `grain` at a time, and returns when all are done. A job of one
/// piece stays on the caller's thread, as does one that starts while another runs.
///
/// The caller works too, and never waits for a thread that has not begun, so a core that is busy
/// with another program costs only its own share. The threads stay while any array tool has a
/// plan. With none, they end before the call returns.
CP_API void cp_share_work(size_t count, size_t grain, CpPieceWork* work, void* context);

CP_END_DECLS

#endif
