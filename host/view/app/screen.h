/* What passes from one view to another: to the run beside it, or to the one that replaces it. */
#ifndef HOST_VIEW_APP_SCREEN_H
#define HOST_VIEW_APP_SCREEN_H

#include "host/view/view.h"

/* What has nothing to do with the run: the scale, looping, which panels show, and so on. */
void share_settings(const struct view *from, struct view *to);

/* Playback, the playhead and the ranges, as far as they fit. */
void share_time(const struct view *from, struct view *to);

/* By name and in order. Names that `to` lacks are left out. */
void share_selection(const struct view *from, struct view *to);

/* Changes when the selection does. */
uint64_t share_selection_hash(const struct view *view);

#endif
