/* What the chips' vpmt_fault.h share. */
#ifndef VPMT_COMMON_FAULT_H
#define VPMT_COMMON_FAULT_H

#include <vpmt/monitor.h>

struct vpmt_fault {
    uint32_t address; /* of the instruction, or 0 if it is not known */
    char reason[64];
};

/* The reason becomes the two texts, with `detail` in hexadecimal in place of a #. Together they
 * must fit. */
static inline void vpmt_word_fault(struct vpmt_fault *fault, const char *kind, const char *cause,
                                   uint32_t detail)
{
    char *to = fault->reason;
    while (*kind)
        *to++ = *kind++;
    for (; *cause; cause++) {
        if (*cause != '#')
            *to++ = *cause;
        for (int shift = 28; *cause == '#' && shift >= 0; shift -= 4)
            *to++ = "0123456789abcdef"[detail >> shift & 15];
    }
    *to = '\0';
}

#endif
