#include "host/view/timeline/timeline.h"

#include <stdlib.h>

#define LEAST_FOR_CARD_BESIDE 280.0
#define LEAST_FOR_CARD_BELOW 370.0
#define NARROW_WIDTH 800.0

bool timeline_init(struct timeline *timeline, struct view *view, struct error *error)
{
    *timeline = (struct timeline){.view = view, .followed = NET_NONE};
    timeline->statistics.usages = calloc(view->run->nodes.count, sizeof(struct usage));
    return timeline->statistics.usages ? rows_init(&timeline->rows, view->run, error)
                                       : fail_memory(error);
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < TIMELINE_BANDS; i++)
        free(timeline->bands[i].columns.items);
    free(timeline->statistics.usages);
    rows_free(&timeline->rows);
}

bool timeline_displaces_card(const struct timeline *timeline, struct box rest)
{
    const double least = rest.width < NARROW_WIDTH ? LEAST_FOR_CARD_BELOW : LEAST_FOR_CARD_BESIDE;
    return timeline->settings.visibility == TIMELINE_SHOWN && rest.height < least;
}
