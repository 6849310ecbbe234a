// How calls report failure. The library never prints and never exits.
#ifndef COLLAPARTE_STATUS_H
#define COLLAPARTE_STATUS_H

#define CP_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define CP_BEGIN_DECLS extern "C" {
#define CP_END_DECLS }
#else
#define CP_BEGIN_DECLS
#define CP_END_DECLS
#endif

typedef enum {
  CP_OK,
  CP_ERR_ARGUMENT, ///< The call is wrong
  CP_ERR_IO,       ///< A file, socket or server could not be used
  CP_ERR_FORMAT,   ///< A file is cut, corrupt or of another kind
  CP_ERR_LIMIT,    ///< The input is past a stated limit
  CP_ERR_MEMORY,   ///< Host or device memory ran out
  CP_ERR_DEVICE,   ///< The GPU is missing or failed
} CpStatus;

/// Filled in by a call that fails. Every call also accepts NULL in its place.
typedef struct {
  char message[1024]; ///< One line that names the file, the cause and any remedy
} CpError;

#endif
