#include "host/report/verdict.h"

#include "host/analysis/verdict_text.h"

#include <string.h>

enum { LEAST_LABEL_WIDTH = 9 };

bool verdict_print(const struct verdict *verdict, bool shows_all, struct prose *prose,
                   struct error *error)
{
    struct verdict_text text;
    const bool ok = verdict_text_make(&text, verdict, shows_all, error);
    prose->label_width = LEAST_LABEL_WIDTH;
    for (size_t i = 0; i < text.paragraphs.count; i++)
        prose->label_width = MAX(prose->label_width, (int)strlen(text.paragraphs.items[i].label));
    if (ok)
        prose_say(prose, NULL, buffer_text(&text.headline));
    for (size_t i = 0; ok && i < text.paragraphs.count; i++)
        prose_say(prose, text.paragraphs.items[i].label, text.paragraphs.items[i].text);
    verdict_text_free(&text);
    return ok;
}
