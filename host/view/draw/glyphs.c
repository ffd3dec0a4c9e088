#include "host/view/draw/glyphs.h"

#include <stdlib.h>

/* A frame needs far fewer, so emptying a full cache is rare. */
enum { MOST_GLYPHS = 4096 };

struct glyph glyphs_get(struct glyphs *glyphs, struct glyph_key key)
{
    const uint64_t id = (uint64_t)key.size << 33 | (uint64_t)key.is_bold << 32 | key.code_point;
    const uint32_t number = id_map_get(&glyphs->index, id);
    if (number != ID_ABSENT)
        return glyphs->cache.items[number];
    if (glyphs->cache.count == MOST_GLYPHS)
        glyphs_free(glyphs);
    if (!array_push(&glyphs->cache, (struct glyph){.key = key}))
        return (struct glyph){0};
    struct glyph *glyph = &glyphs->cache.items[glyphs->cache.count - 1];
    glyphs->draw(glyphs->context, glyph);
    id_map_set(&glyphs->index, id, (uint32_t)glyphs->cache.count - 1);
    return *glyph;
}

void glyphs_free(struct glyphs *glyphs)
{
    for (size_t i = 0; i < glyphs->cache.count; i++)
        free(glyphs->cache.items[i].mask.coverage);
    free(glyphs->cache.items);
    id_map_free(&glyphs->index);
    *glyphs = (struct glyphs){.draw = glyphs->draw, .context = glyphs->context};
}
