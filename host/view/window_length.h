/* Chooses the length of time over which efficiency is measured. */
#ifndef HOST_VIEW_WINDOW_LENGTH_H
#define HOST_VIEW_WINDOW_LENGTH_H

#include "host/trace/trace.h"

/* From a 25th to a tenth of the run. Most programs work in rounds, and a window that cuts a round
 * in two adds a ripple that hides small differences. So this is a round number, unless another
 * length is much steadier. */
int64_t window_length_choose(const struct trace *trace);

/* The next longer or shorter of the round lengths, the chosen one and the whole run. */
int64_t window_length_step(const struct trace *trace, int64_t length, bool is_longer);

#endif
