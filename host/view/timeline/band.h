/* One lane of one node, as a colour for each column of pixels, cached between frames. */
#ifndef HOST_VIEW_TIMELINE_BAND_H
#define HOST_VIEW_TIMELINE_BAND_H

#include "host/trace/trace.h"
#include "host/view/draw/axis.h"

/* In place of a track, for the row of a task. */
#define TRACK_OF_TASK TRACK_COUNT

struct lane {
    uint32_t node;
    enum track track;
    unsigned number; /* within the track; 0 on the processor's; or a task */
};

static inline uint32_t link_of_lane(struct lane lane)
{
    return lane_link(track_bank(lane.track) * TRACK_LANES + lane.number);
}

struct band_source {
    const struct trace *trace;
    const struct theme *theme;
    struct lane lane;
    struct range range;
    size_t width;
};

struct column {
    uint32_t colour;
    uint32_t value; /* SPAN_UNKNOWN, SPAN_OVERVIEW or a named state if that fills most of it */
};

struct band {
    struct band_source source;
    struct theme theme;           /* as it was, since the user can change it in place */
    ARRAY(struct column) columns; /* none if memory ran out */
};

/* O(width log n), or nothing if the band has that source already. A band starts as zeros; free its
 * columns when done. */
void band_update(struct band *band, struct band_source source);
bool band_has_source(const struct band *band, const struct band_source *source);

/* Time with the lane on, and time with a record. */
struct usage lane_usage(const struct trace *trace, struct lane lane, struct range range);

/* The longest stretch round `time` in which the lane stays as it is. On a link's lane the value is
 * SPAN_IDLE, SPAN_RUNNING for on, SPAN_UNKNOWN or SPAN_OVERVIEW. */
struct span lane_span(const struct trace *trace, struct lane lane, int64_t time);

/* Of a link's lane or a bus's, when it is on. */
uint32_t band_lane_colour(const struct theme *theme, struct lane lane);

/* For named states and phases, which count from 0. */
uint32_t band_category_colour(const struct theme *theme, size_t number);
uint32_t band_state_colour(const struct theme *theme, const struct run *run, size_t state);

#endif
