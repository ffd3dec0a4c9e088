/* Paraver's traces: what our reader and our writer agree on. See docs/reference/other-traces.md. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_PARAVER_H
#define HOST_FORMATS_IMPORT_PARAVER_PARAVER_H

#include "base/file.h"

enum { RECORD_STATE = 1, RECORD_EVENT, RECORD_MESSAGE, RECORD_GLOBAL };

enum { STATE_IDLE, STATE_RUNNING };

/* Extrae's event types. */
enum {
    TYPE_APPLICATION = 40000001, /* 1 as a thread begins, and 0 as it ends */
    TYPE_POINT_TO_POINT = 50000001,
    TYPE_COLLECTIVE,
    TYPE_OTHER_MPI,
    TYPE_COLLECTIVE_BYTES = 50100001,
    TYPE_COMMUNICATOR = 50100004,
    TYPE_USER_FUNCTION = 60000019,
    TYPE_CALLER_LINE = 80000001,
};

/* The numbers below apply only in a file that has this line. */
#define OWN_COMMENT "#Written by VPMT\n"

enum { STATE_UNKNOWN = 98, STATE_OVERVIEW, STATE_FIRST_NAMED };

enum {
    TYPE_RUNNING_IN = 77000001, /* the named state that the running states from now on are in */
    TYPE_OVERVIEW_BUSY,         /* the running time in the next overview state */
    TYPE_LINKS,
    TYPE_MARK,
    TYPE_MORE_LINKS = 77000100,  /* + the track, for the other link tracks and the bus tracks */
    TYPE_FIRST_PHASE = 77100000, /* + its lane */
    TYPE_FIRST_COUNTER = 78000000,
};

/* The path of the trace's ".pcf" or ".row". */
struct path paraver_companion(const char *path, const char *extension);

#endif
