#include "host/view/draw/label.h"

#include "host/view/draw/glyphs.h"

#include <limits.h>
#include <utf8proc.h>

enum { ELLIPSIS = 0x2026 };

/* From the middle of a capital letter to the baseline, in ems. */
#define BASELINE_DROP 0.365

uint32_t label_next(const char **text)
{
    int32_t pair[2] = {(int32_t)text_next(text)};
    for (const char *next = *text; *next & 0x80; *text = next) {
        pair[1] = (int32_t)text_next(&next);
        if (utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1)
            break;
    }
    return (uint32_t)pair[0];
}

static struct glyph glyph_for(const struct canvas *canvas, struct style style, uint32_t code_point)
{
    const int size = MAX((int)(style.size * canvas->scale + 0.5), 1);
    const uint32_t shown = code_point < ' ' ? TEXT_REPLACEMENT : code_point;
    return glyphs_get(canvas->glyphs, (struct glyph_key){shown, size, style.is_bold});
}

/* The width in pixels of as much as fits into `room`; *text moves past that much. */
static int measure(const struct canvas *canvas, struct style style, const char **text, int room)
{
    int width = 0;
    for (const char *next = *text; *next; *text = next) {
        const int advance = glyph_for(canvas, style, label_next(&next)).advance;
        if (advance > room - width)
            break;
        width += advance;
    }
    return width;
}

double label_width(const struct canvas *canvas, struct style style, const char *text)
{
    return measure(canvas, style, &text, INT_MAX) / canvas->scale;
}

static int draw_glyph(struct canvas *canvas, int pen, int baseline, struct style style,
                      uint32_t code_point)
{
    const struct glyph glyph = glyph_for(canvas, style, code_point);
    canvas_mask(canvas, pen + glyph.left, baseline + glyph.top, glyph.mask, style.colour);
    return pen + glyph.advance;
}

void label_draw(struct canvas *canvas, struct box box, struct style style, const char *text)
{
    const int room = (int)(box.width * canvas->scale + 0.5);
    const char *end = text;
    int width = measure(canvas, style, &end, room);
    if (*end) {
        const int ellipsis = glyph_for(canvas, style, ELLIPSIS).advance;
        end = text;
        width = measure(canvas, style, &end, room - ellipsis) + ellipsis;
        if (end == text)
            return;
    }
    const double middle = box_centre(box).y + style.size * BASELINE_DROP;
    const int baseline = (int)lround(middle * canvas->scale);
    int pen = (int)lround(box.x * canvas->scale) + (room - width) * (int)style.align / ALIGN_RIGHT;
    while (text < end)
        pen = draw_glyph(canvas, pen, baseline, style, label_next(&text));
    if (*end)
        draw_glyph(canvas, pen, baseline, style, ELLIPSIS);
}

void label_flow(struct canvas *canvas, struct box *rest, struct style style, double gap,
                const char *text)
{
    const double width = label_width(canvas, style, text) + gap;
    label_draw(canvas, *rest, style, text);
    (style.align == ALIGN_RIGHT ? box_cut_right : box_cut_left)(rest, width);
}
