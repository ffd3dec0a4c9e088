/* What a key asks of the desk, because one view cannot do it alone. */
#ifndef HOST_VIEW_APP_ERRAND_H
#define HOST_VIEW_APP_ERRAND_H

#include "host/view/draw/label.h"

enum errand_kind {
    ERRAND_NONE,
    ERRAND_BROWSE,
    ERRAND_BROWSE_BESIDE,
    ERRAND_OPEN,
    ERRAND_OPEN_BESIDE,
    ERRAND_CLOSE,
    ERRAND_SAVE_PICTURE,
    ERRAND_SWITCH_THEME,
    ERRAND_SWITCH_RAMP,
};

struct errand {
    enum errand_kind kind;
    struct phrase path; /* to open */
};

#endif
