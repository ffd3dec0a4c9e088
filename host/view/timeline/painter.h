/* What the timeline's plot is drawn with, and the legend that it gathers. */
#ifndef HOST_VIEW_TIMELINE_PAINTER_H
#define HOST_VIEW_TIMELINE_PAINTER_H

#include "host/view/timeline/scene.h"
#include "host/view/timeline/swatches.h"

struct painter {
    const struct scene *scene;
    struct canvas *canvas;
    const struct theme *theme;
    struct swatches used;
};

/* Also lists it in the legend. */
static inline void paint_swatch(struct painter *painter, struct box box, struct swatch swatch)
{
    swatch_draw(painter->canvas, painter->theme, box, swatch);
    swatches_add(&painter->used, swatch);
}

#endif
