/* The prompt for a run to open, with completion. Its answer becomes the screen's request. */
#ifndef HOST_VIEW_APP_BROWSE_H
#define HOST_VIEW_APP_BROWSE_H

#include "host/view/app/screen.h"

void browse_open(struct view *view, const char *text, bool is_beside);

#endif
