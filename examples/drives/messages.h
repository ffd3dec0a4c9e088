/* What the controller and the drives agree on. */
#ifndef MESSAGES_H
#define MESSAGES_H

#include <stdint.h>

enum { BUS = 0, CONTROLLER = 0, SAMPLES_IN_AN_ANSWER = 12 };

struct command {
    int32_t target;
    uint32_t cycles_left;
};

/* A long recording of the current takes several answers, between which others can use the line. */
struct answer {
    int32_t position;
    int32_t samples_left; /* 0 or less in a drive's last answer of the cycle */
    int16_t samples[SAMPLES_IN_AN_ANSWER];
};

#endif
