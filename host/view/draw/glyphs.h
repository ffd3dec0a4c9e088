/* A cache of glyphs. A callback renders them, so that only sdl/ depends on fonts. */
#ifndef HOST_VIEW_DRAW_GLYPHS_H
#define HOST_VIEW_DRAW_GLYPHS_H

#include "base/id_map.h"
#include "host/view/draw/canvas.h"

struct glyph_key {
    uint32_t code_point;
    int size; /* pixels to the em; at least 1 */
    bool is_bold;
};

struct glyph {
    struct glyph_key key;
    struct mask mask; /* from malloc(); the cache frees it */
    int left, top;    /* of the mask, from the pen on the baseline */
    int advance;
};

struct glyphs {
    /* Fills in all but the key. A glyph that is left as zeros shows nothing. */
    void (*draw)(void *context, struct glyph *glyph);
    void *context;
    ARRAY(struct glyph) cache;
    struct id_map index;
};

/* Valid until the next call. */
struct glyph glyphs_get(struct glyphs *glyphs, struct glyph_key key);
void glyphs_free(struct glyphs *glyphs);

#endif
