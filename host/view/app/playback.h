/* The direction of play, and loops from A to B. The rest of playback is in view.h. */
#ifndef HOST_VIEW_APP_PLAYBACK_H
#define HOST_VIEW_APP_PLAYBACK_H

#include "host/view/view.h"

/* For keys. The second sets A, then marks A to B and loops there, then clears that. */
void playback_reverse(struct view *view, double unused);
void playback_set_loop(struct view *view, double unused);

#endif
