/* What the controller and the drives agree on. */
#ifndef MESSAGES_H
#define MESSAGES_H

#include <stdint.h>

enum { BUS = 0, CONTROLLER = 0, MOST_SAMPLES = 256 };

struct command {
    int32_t target;
    uint32_t cycles_left;
};

/* That many samples of the current follow, in the same send. */
struct status {
    int32_t position;
    uint32_t sample_count;
};

#endif
