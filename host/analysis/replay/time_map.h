/* From a time in one task's chain to that time in a replay. */
#ifndef HOST_ANALYSIS_REPLAY_TIME_MAP_H
#define HOST_ANALYSIS_REPLAY_TIME_MAP_H

#include "host/analysis/replay/speeds.h"

struct time_point {
    int64_t before, after;
};

/* Between its points, time is stretched evenly. Free the items when done. */
typedef ARRAY(struct time_point) time_map;

/* It replaces what the map had. False if memory runs out. */
bool time_map_read(time_map *map, const struct event_graph *graph, uint32_t task,
                   const int64_t *times, const struct speeds *speeds);

/* A wait that took no time may now take some. What starts then does so after it, and what ends,
 * before it. */
int64_t time_map_start(const time_map *map, int64_t time);
int64_t time_map_end(const time_map *map, int64_t time);

/* Whether a step ends then, or within a few nanoseconds before. */
bool time_map_has(const time_map *map, int64_t time);

#endif
