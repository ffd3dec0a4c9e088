/* Compares two clocks by the ends of the transfers on one channel, where each side saw only some.
 */
#ifndef HOST_COLLECT_CLOCKS_MATCH_H
#define HOST_COLLECT_CLOCKS_MATCH_H

#include "base/array.h"

/* In ns of one side's clock, rising. */
typedef ARRAY(double) moment_list;

/* When one clock read `near`, the other read `far`, give or take `error`. */
struct match_point {
    double near, far, error;
};

struct match {
    bool is_found; /* one offset was clearly better than every other */
    struct match_point points[2];
};

/* Each side notes an end up to `skew` late, which is more than 0. False if memory runs out. */
bool match_ends(const moment_list *near, const moment_list *far, double skew, struct match *match);

#endif
