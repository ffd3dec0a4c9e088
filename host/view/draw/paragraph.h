/* Text that wraps at spaces, or within a word that is too long for a line. */
#ifndef HOST_VIEW_DRAW_PARAGRAPH_H
#define HOST_VIEW_DRAW_PARAGRAPH_H

#include "host/view/draw/label.h"

double paragraph_line_height(struct style style);
double paragraph_height(const struct canvas *canvas, double width, struct style style,
                        const char *text);

/* Draws at the top of `rest`, and cuts that much off. */
void paragraph_flow(struct canvas *canvas, struct box *rest, struct style style, const char *text);

#endif
