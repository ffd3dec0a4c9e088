/* One line of UTF-8 text on a canvas. */
#ifndef HOST_VIEW_DRAW_LABEL_H
#define HOST_VIEW_DRAW_LABEL_H

#include "base/text.h"
#include "host/view/draw/canvas.h"

enum { TEXT_SMALL = 11, TEXT_NORMAL = 13, TEXT_LARGE = 16, TEXT_HUGE = 22 };

enum align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

struct style {
    double size;
    uint32_t colour;
    enum align align;
    bool is_bold;
};

/* STYLE(size, colour), then any other fields by name. */
#define STYLE(size_, ...) ((struct style){.size = (size_), .colour = __VA_ARGS__})

/* As text_next(), but a letter is composed with its accents (NFC), which fonts draw best. */
uint32_t label_next(const char **text);

double label_width(const struct canvas *canvas, struct style style, const char *text);

/* Centred between the box's top and bottom. What is too wide ends in an ellipsis. */
void label_draw(struct canvas *canvas, struct box box, struct style style, const char *text);

/* Draws at the side of `rest` that the style aligns to, and cuts off the text and a gap. */
void label_flow(struct canvas *canvas, struct box *rest, struct style style, double gap,
                const char *text);

#endif
