/* Anti-aliased shapes in a pixel buffer, for the window, screenshots and tests alike. */
#ifndef HOST_VIEW_DRAW_CANVAS_H
#define HOST_VIEW_DRAW_CANVAS_H

#include "base/error.h"
#include "host/view/draw/geometry.h"

#include <stdint.h>

/* Colours are 0xTTRRGGBB, where T is transparency: 0xRRGGBB is opaque. */
#define COLOUR_NONE 0xFF000000U

struct pixel_box {
    int left, top, right, bottom; /* right and bottom are exclusive */
};

struct canvas {
    uint32_t *pixels; /* 0xRRGGBB, row by row */
    int width, height;
    double scale; /* pixels to a unit */
    struct pixel_box clip;
    struct glyphs *glyphs; /* for label.h; not owned */
};

struct image {
    const uint32_t *colours;
    int width, height;
};

struct mask {
    uint8_t *coverage;
    int width, height;
};

/* The size is in pixels. Redraw afterwards. A canvas starts as zeros, apart from `glyphs`. */
bool canvas_resize(struct canvas *canvas, int width, int height, double scale, struct error *error);
void canvas_free(struct canvas *canvas);
struct box canvas_box(const struct canvas *canvas);

/* Narrows the clip. Assign the result to `clip` to undo that. */
struct pixel_box canvas_clip(struct canvas *canvas, struct box box);

/* Boxes snap to whole pixels, and one with any size covers at least one. */
void canvas_fill(struct canvas *canvas, struct box box, uint32_t colour);
void canvas_round(struct canvas *canvas, struct box box, double radius, uint32_t colour);
void canvas_outline(struct canvas *canvas, struct box box, double radius, double thickness,
                    uint32_t colour);
void canvas_hatch(struct canvas *canvas, struct box box, uint32_t colour);
void canvas_image(struct canvas *canvas, struct box box, struct image image);

void canvas_line(struct canvas *canvas, struct point from, struct point to, double thickness,
                 uint32_t colour);

/* A filled triangle that fits a square of that size. `direction` has length 1. */
void canvas_arrowhead(struct canvas *canvas, struct point centre, struct point direction,
                      double size, uint32_t colour);

/* The position is in pixels. */
void canvas_mask(struct canvas *canvas, int left, int top, struct mask mask, uint32_t colour);

uint32_t colour_mix(uint32_t from, uint32_t to, double part);
uint32_t colour_fade(uint32_t colour, double opacity);

#endif
