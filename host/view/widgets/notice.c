#include "host/view/widgets/notice.h"

#include "host/view/draw/paragraph.h"
#include "host/view/draw/tooltip.h"

#include <stdarg.h>
#include <stdio.h>

#define INFO_SECONDS 4.0
#define LINE 20.0
#define PADDING 12.0

enum { MOST_LINES = 8 };

void notice_show(struct notice *notice, enum notice_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice->message.text, sizeof notice->message.text, format, arguments);
    va_end(arguments);
    notice->kind = kind;
    notice->seconds_left = INFO_SECONDS;
}

void notice_age(struct notice *notice, double seconds)
{
    notice->seconds_left -= seconds;
    if (notice->kind == NOTICE_INFO && notice->seconds_left <= 0)
        notice->kind = NOTICE_NONE;
}

void notice_draw(const struct notice *notice, struct canvas *canvas, const struct theme *theme)
{
    if (notice->kind == NOTICE_NONE)
        return;
    const struct style style = STYLE(TEXT_NORMAL, theme->text);
    const struct box screen = canvas_box(canvas);
    const double room = MIN(680, screen.width - 6 * PADDING);
    struct phrase lines[MOST_LINES];
    size_t count = 0;
    double width = 0;
    for (const char *text = notice->message.text; *text && count < MOST_LINES; count++) {
        lines[count] = paragraph_next_line(canvas, room, style, &text);
        width = MAX(width, label_width(canvas, style, lines[count].text));
    }
    const double height = LINE * (double)count + 2 * PADDING;
    struct box box = box_around((struct point){screen.width / 2, screen.height - 60 - height / 2},
                                width + 3 * PADDING + 2, height);
    draw_popup(canvas, theme, box);
    box = box_inset(box, PADDING, PADDING);
    canvas_round(canvas, box_cut_left(&box, 4), 2,
                 notice->kind == NOTICE_ERROR ? theme->halted : theme->accent);
    box_cut_left(&box, PADDING - 4);
    for (size_t i = 0; i < count; i++)
        label_draw(canvas, box_cut_top(&box, LINE), style, lines[i].text);
}
