#include "host/analysis/hangs/incomplete.h"

#include "host/analysis/findings/wording.h"

#include <stdlib.h>

enum { MOST_NAMES = 4 };

void incomplete_find(const struct trace *trace, struct findings *findings)
{
    const struct run *run = trace_run(trace);
    ARRAY(uint32_t) missing = {0};
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (run->nodes.items[node].status == NODE_MISSING &&
            run_node_is_monitored(&run->nodes.items[node]))
            findings->failed |= !array_push(&missing, node);

    struct buffer text = {0};
    if (trace_is_damaged(trace))
        buffer_add_text(&text, "the file is cut short or damaged");
    if (missing.count > 0) {
        buffer_add_text(&text, text.size ? ", and " : "");
        word_names(&text, run, missing.items, missing.count, MOST_NAMES);
        buffer_add_text(&text, missing.count == 1 ? " is missing" : " are missing");
    } else if (run->is_partial && !text.size) {
        buffer_add_text(&text, "part of what was recorded is absent or of no use");
    }
    if (text.size > 0) {
        buffer_add_text(&text, ", so the verdict and the figures are of the rest alone");
        findings_add(findings, FINDING_INCOMPLETE, missing.items, missing.count, RUN_UNKNOWN,
                     &text);
    }
    findings->failed |= text.failed;
    free(missing.items);
}
