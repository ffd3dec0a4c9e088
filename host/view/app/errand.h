/* What a key asks of the app, because one view cannot do it alone. */
#ifndef HOST_VIEW_APP_ERRAND_H
#define HOST_VIEW_APP_ERRAND_H

#include "host/view/draw/label.h"

enum request_kind {
    REQUEST_NONE,
    REQUEST_BROWSE,
    REQUEST_BROWSE_BESIDE,
    REQUEST_OPEN,
    REQUEST_OPEN_BESIDE,
    REQUEST_CLOSE,
    REQUEST_SAVE_PICTURE,
    REQUEST_SWITCH_THEME,
    REQUEST_SWITCH_RAMP,
};

struct app_request {
    enum request_kind kind;
    struct phrase path; /* to open */
};

#endif
