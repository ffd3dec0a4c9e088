/* Text that wraps at spaces, or within a word that is too long for a line. */
#ifndef HOST_VIEW_DRAW_PARAGRAPH_H
#define HOST_VIEW_DRAW_PARAGRAPH_H

#include "host/view/draw/label.h"

#define PARAGRAPH_LEADING 5.0

/* As much as fits, up to any newline. *text moves to the next line's start. */
struct phrase paragraph_next_line(const struct canvas *canvas, double width, struct style style,
                                  const char **text);

double paragraph_height(const struct canvas *canvas, double width, struct style style,
                        const char *text);

/* Draws at the top of `rest`, and cuts that much off. */
void paragraph_flow(struct canvas *canvas, struct box *rest, struct style style, const char *text);

#endif
