/* Playback: moves the playhead as time passes, and has the keys for that. */
#ifndef HOST_VIEW_APP_PLAYBACK_H
#define HOST_VIEW_APP_PLAYBACK_H

#include "host/view/widgets/panel.h"

extern const struct binding playback_keys[];

void playback_advance(struct view *view, double seconds);
void playback_set_speed(struct view *view, double speed);

#endif
