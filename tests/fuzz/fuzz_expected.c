/* The lists of pairs that --expect takes, set against a small run. */
#include "tests/fuzz/fuzz.h"

#include "host/analysis/messages/expected.h"

static struct trace *trace;
static struct matrix matrix;

void fuzz_sow(void)
{
    require(trace = trace_open(source_path("tests/released/run-v1.vpmt"), NULL, &why));
    require(matrix_count(&matrix, trace, &(struct filter){.to = trace_run(trace)->duration}, &why));
    sow_text("p[0] -> p[1] # first\n\"p[1]\" <-> P[2]\n2 <- 0\n0 -- 1\n1 2\n");
    sow_text("sep=;\r\nbytes;from;to\r\n8;\"p[0]\";p[1]\r\n");
    sow_text("sender,receiver\n0,1\n");
    sow_text("pipe p 3\n");
}

void fuzz_try(struct bytes input)
{
    const struct net_options options = {.warnings = &unheard};
    struct expected pairs;
    struct findings findings = {0};
    size_t untold = 0;
    save("pairs.txt", input.data, input.size);
    if (is_accepted(expected_load(&pairs, "pairs.txt", trace_run(trace), &options, &why)))
        require(expected_compare(&pairs, trace, &matrix, &findings, &untold, &why));
    findings_free(&findings);
    expected_free(&pairs);
}
