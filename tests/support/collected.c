#include "tests/support/test.h"

#include "tests/support/collected.h"

struct trace *collected(struct raw_regions *raw, struct error *error)
{
    struct buffer file = {0};
    FILE *stream = open_memstream(&file.data, &file.size);
    assert_non_null(stream);
    struct run run;
    const bool ok = collect_trace(&run, raw, stream, NULL, error);
    run_free(&run);
    fclose(stream);
    raw_regions_free(raw);
    if (!ok) {
        buffer_free(&file);
        return NULL;
    }
    struct buffer said = {0};
    struct trace *trace =
        trace_open_bytes(&file, "run", &(struct warnings){keep_warning, &said}, error);
    if (!trace || said.size > 0)
        fail_msg("the collector wrote a bad trace: %s", trace ? said.data : error->text);
    return trace;
}

struct findings findings_of_ending(const struct trace *trace)
{
    struct hangs hangs;
    struct error error;
    assert_ok(hangs_find(&hangs, trace, &error));
    free(hangs.may_go_on);
    return hangs.findings;
}

struct span span_at(const struct trace *trace, uint32_t node, enum track track, int64_t time)
{
    struct span_cursor cursor = trace_seek(trace, node, track, time);
    struct span span;
    assert_true(trace_next_span(&cursor, &span));
    return span;
}
