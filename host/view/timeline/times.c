#include "host/view/timeline/times.h"

#include "base/units.h"
#include "host/view/draw/axis.h"

struct phrase times_exact(int64_t time)
{
    int64_t step = 1;
    while (step < NS_PER_S && time % (step * 10) == 0)
        step *= 10;
    return axis_time_text(time, MIN(time, NS_PER_S), (double)step);
}

void times_add_range(struct tooltip *lines, int64_t start, int64_t end)
{
    tooltip_add(lines, "start", times_exact(start).text);
    tooltip_add(lines, "end", times_exact(end).text);
    tooltip_add(lines, "length", times_exact(end - start).text);
}
