#include "host/view/pages/pages_state.h"

#include "host/analysis/hangs/hangs.h"

#include <stdlib.h>

bool pages_init(struct pages *pages, const struct trace *trace, struct error *error)
{
    *pages = (struct pages){0};
    struct findings_page *page = &pages->findings;
    if (!hangs_find(trace, &page->stalls, error))
        return false;
    for (size_t i = 0; i < page->stalls.list.count; i++)
        page->cause_count += finding_is_cause(&page->stalls.list.items[i]);
    return true;
}

void findings_page_clear_entries(struct findings_page *page)
{
    while (page->entries.count > 0)
        free(page->entries.items[--page->entries.count].text);
    page->lacks_memory = false;
}

void matrix_page_clear(struct matrix_page *page)
{
    matrix_free(&page->matrix);
    free(page->axis.items);
    free(page->axis_index);
    free(page->bins);
    *page = (struct matrix_page){.query = page->query};
}

static void finish_counting(struct counting *counting)
{
    job_finish(&counting->job);
    free(counting->nodes);
}

void pages_free(struct pages *pages)
{
    finish_counting(&pages->findings.query.counting);
    finish_counting(&pages->matrix.query.counting);
    finish_counting(&pages->histogram.query.counting);
    findings_page_clear_entries(&pages->findings);
    free(pages->findings.entries.items);
    findings_free(&pages->findings.stalls);
    diagnosis_free(&pages->findings.diagnosis);
    matrix_page_clear(&pages->matrix);
}
