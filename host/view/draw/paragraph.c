#include "host/view/draw/paragraph.h"

struct phrase paragraph_next_line(const struct canvas *canvas, double width, struct style style,
                                  const char **text)
{
    const char *start = *text, *end = start, *space = NULL;
    struct phrase line;
    while (*end && *end != '\n') {
        const char *next = end;
        label_next(&next);
        space = *end == ' ' ? end : space;
        width -= label_width(canvas, style, phrase("%.*s", (int)(next - end), end).text);
        if (end > start && (width < 0 || (size_t)(next - start) >= sizeof line.text))
            break;
        end = next;
    }
    if (*end && *end != '\n' && space)
        end = space;
    line = phrase("%.*s", (int)(end - start), start);
    while (*end == ' ')
        end++;
    *text = end + (*end == '\n');
    return line;
}

double paragraph_height(const struct canvas *canvas, double width, struct style style,
                        const char *text)
{
    double height = 0;
    while (*text) {
        paragraph_next_line(canvas, width, style, &text);
        height += style.size + PARAGRAPH_LEADING;
    }
    return height;
}

void paragraph_flow(struct canvas *canvas, struct box *rest, struct style style, const char *text)
{
    const double height = style.size + PARAGRAPH_LEADING;
    while (*text && rest->height > height - 1) {
        const struct phrase line = paragraph_next_line(canvas, rest->width, style, &text);
        label_draw(canvas, box_cut_top(rest, height), style, line.text);
    }
}
