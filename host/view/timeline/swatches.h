/* The timeline's fill patterns, and a legend of those that a frame has used. */
#ifndef HOST_VIEW_TIMELINE_SWATCHES_H
#define HOST_VIEW_TIMELINE_SWATCHES_H

#include "host/view/moment.h"

/* In the legend's order. */
enum pattern {
    PATTERN_PLAIN,
    PATTERN_UNANSWERED,
    PATTERN_STOPPED,
    PATTERN_UNKNOWN,
    PATTERN_OVERVIEW,
    PATTERN_UNSPLIT,
    PATTERN_LINK,
    PATTERN_STATE,
    PATTERN_PHASE,
    PATTERN_LOST_EVENTS,
    PATTERN_MARK,
};

struct swatch {
    enum pattern pattern;
    uint32_t colour;
    const char *name;
};

enum { SWATCHES_MOST = 40 };

struct swatches {
    struct swatch items[SWATCHES_MOST];
    size_t count;
};

void swatch_draw(struct canvas *canvas, const struct theme *theme, struct box box,
                 struct swatch swatch);

/* Ignores a repeated name, and any past SWATCHES_MOST. */
void swatches_add(struct swatches *swatches, struct swatch swatch);

/* Continues in `spare`, which may be empty. True if they all fit. */
bool swatches_draw(const struct swatches *swatches, struct canvas *canvas,
                   const struct theme *theme, struct box row, struct box spare);

#endif
