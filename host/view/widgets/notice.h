/* A message over the panels. Information fades; an error stays until the next key or click. */
#ifndef HOST_VIEW_WIDGETS_NOTICE_H
#define HOST_VIEW_WIDGETS_NOTICE_H

#include "host/view/draw/label.h"
#include "host/view/draw/theme.h"

enum notice_kind { NOTICE_NONE, NOTICE_INFO, NOTICE_ERROR };

struct notice {
    enum notice_kind kind;
    struct error message;
    double seconds_left; /* for information */
};

void notice_show(struct notice *notice, enum notice_kind kind, const char *format, ...)
    PRINTF_LIKE(3);
void notice_age(struct notice *notice, double seconds);
void notice_draw(const struct notice *notice, struct canvas *canvas, const struct theme *theme);

#endif
