/* From a time in one task's chain to that time in the predicted run. */
#ifndef HOST_ANALYSIS_PREDICTED_TIME_MAP_H
#define HOST_ANALYSIS_PREDICTED_TIME_MAP_H

#include "host/analysis/replay/speeds.h"

/* A replay, and where its detail lies in the predicted run. */
struct replayed {
    const struct event_graph *graph;
    const struct speeds *speeds;
    const int64_t *times;
    struct interval detail;
    double squeeze;
};

/* A gain is set against the replay of no change, so the replay itself may be longer than the
 * prediction. It is then squeezed evenly, and nothing is cut off. */
void replayed_place(struct replayed *replayed, struct interval detail);

int64_t replayed_end(const struct replayed *replayed, uint32_t step);

/* When the task does its last act. */
int64_t replayed_task_end(const struct replayed *replayed, uint32_t task);

/* One of those of a STEP_POLL. Its length is never 0. */
struct poll_try {
    int64_t length, work;
};

struct poll_try replayed_try(const struct replayed *replayed, const struct step *poll);

/* The end of a step. Steps that ended together may now be far apart. */
struct time_point {
    int64_t before, after;
    int64_t
        start; /* later than the last one's `after`, if its work had to wait for the processor */
    const struct step *step;
    size_t call; /* 1 + the node's call that has claimed it, or 0 */
};

/* Free the items when done. */
typedef ARRAY(struct time_point) time_map;

/* It replaces what the map had. False if memory runs out. */
bool time_map_read(time_map *map, const struct replayed *replayed, uint32_t task);

/* The points from `first` up to `end` ended together. */
struct moment {
    size_t first, end;
};

/* A log parts the calls of one tick by a nanosecond each, so this may lie just before the time. If
 * no step ended then, it is empty, and `first` is the point that follows. */
struct moment time_map_moment(const time_map *map, int64_t time);

/* The count of the points up to that time, which is also the index of the step that holds it. */
size_t time_map_find(const time_map *map, int64_t time);

/* Within the step of that index, time is stretched evenly. The map must have points. */
int64_t time_map_stretch(const time_map *map, size_t index, int64_t time);

/* A wait that took no time may now take some. What starts then does so after it, and what ends,
 * before it. */
int64_t time_map_start(const time_map *map, int64_t time);
int64_t time_map_end(const time_map *map, int64_t time);

#endif
