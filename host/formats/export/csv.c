/* Writes CSV, with a row for each span and each event. A cell that does not apply is empty. */
#include "host/formats/export/writer.h"

#include "base/text.h"

#include <inttypes.h>

struct table {
    const struct run *run;
    FILE *stream;
    uint32_t node;
};

static void put_text_cell(const struct table *table, const char *text)
{
    fputc(',', table->stream);
    if (*text)
        text_print_csv(table->stream, text);
}

static void begin_row(const struct table *table, const char *kind, int64_t start, int64_t end,
                      const char *name)
{
    text_print_csv(table->stream, table->run->nodes.items[table->node].name);
    fprintf(table->stream, ",%s,%" PRId64 ",%" PRId64, kind, start, end);
    put_text_cell(table, name);
}

static void put_span(const struct table *table, const char *kind, const struct span *span,
                     const char *name, int64_t busy)
{
    begin_row(table, kind, span->start, span->end, name);
    if (busy == RUN_UNKNOWN)
        fputs(",,,,,,,,\n", table->stream);
    else
        fprintf(table->stream, ",%" PRId64 ",,,,,,,\n", busy);
}

/* A peak is the running time in the busiest period, whose length is the value. */
static void put_overview(const struct table *table, const struct span *span)
{
    const int64_t period = table->run->nodes.items[table->node].peak_period;
    put_span(table, "overview", span, "", span->totals[0]);
    if (span->peak <= 0 || period == 0)
        return;
    begin_row(table, "peak", span->start, span->end, "");
    fprintf(table->stream, ",%.0f,%" PRId64 ",,,,,,\n", span->peak * (double)period, period);
}

static void put_processor(const struct table *table, const struct trace *trace)
{
    struct span_cursor cursor = trace_seek(trace, table->node, TRACK_PROCESSOR, 0);
    struct span_name room;
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_OVERVIEW)
            put_overview(table, &span);
        else if (span.value == SPAN_UNKNOWN)
            put_span(table, "unknown", &span, "", RUN_UNKNOWN);
        else
            put_span(table, "state", &span,
                     export_span_name(table->run, TRACK_PROCESSOR, span.value, &room),
                     trace_is_running(trace, span.value) ? span.end - span.start : 0);
    }
}

/* Each track has kinds of its own, such as link_state and link4_state, so that the rows of one kind
 * never overlap. */
static struct phrase kind_on(enum track track, const char *what)
{
    if (track == TRACK_LINKS)
        return phrase("link_%s", what);
    return phrase("%s%u_%s", track < TRACK_BUSES ? "link" : "bus",
                  track_bank(track) * NET_BANK_LINKS, what);
}

static void put_links(const struct table *table, const struct trace *trace, enum track track)
{
    const struct phrase state = kind_on(track, "state"), overview = kind_on(track, "overview");
    struct span_cursor cursor = trace_seek(trace, table->node, track, 0);
    struct span_name room;
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_OVERVIEW)
            for (unsigned lane = 0; lane < TRACK_LANES; lane++)
                put_span(table, overview.text, &span,
                         export_span_name(table->run, track, 1U << lane, &room), span.totals[lane]);
        else if (span.value == SPAN_UNKNOWN)
            put_span(table, kind_on(track, "unknown").text, &span, "", RUN_UNKNOWN);
        else
            put_span(table, state.text, &span,
                     export_span_name(table->run, track, span.value, &room), RUN_UNKNOWN);
    }
}

static bool put_event_row(void *context, const struct event *event)
{
    static const char *const flags[] = {"", "unfinished", "nonblocking", "unfinished nonblocking"};
    const struct table *table = context;
    const struct names *texts = &table->run->texts;
    const bool is_call = event_is_call(event);
    if (event->flags & EVENT_IMPLIED)
        return true;
    begin_row(table, export_kind_name(event->kind), event->start, event->end,
              names_text(texts, event->name));
    fputs(",,", table->stream);
    if (event->kind != EVENT_PHASE && event->kind != EVENT_MARK)
        fprintf(table->stream, "%" PRId64, event->value);
    put_text_cell(table, is_call ? export_peer_name(table->run, event->peer) : "");
    if (is_call)
        fprintf(table->stream, ",%" PRId64 ",%" PRIu32 ",%" PRIu32, event->tag, event->channel,
                event->serial);
    else
        fputs(",,,", table->stream);
    put_text_cell(table, names_text(texts, event->source));
    fprintf(table->stream, ",%s\n", flags[event->flags % COUNT_OF(flags)]);
    return true;
}

static bool write_csv(const struct trace *trace, FILE *stream, struct error *error)
{
    (void)error;
    struct table table = {trace_run(trace), stream, 0};
    fputs("node,kind,start_ns,end_ns,name,busy_ns,value,peer,tag,channel,serial,source,flags\n",
          stream);
    for (; table.node < table.run->nodes.count && !ferror(stream); table.node++) {
        put_processor(&table, trace);
        for_each_track (track, export_link_tracks(trace, table.node))
            put_links(&table, trace, track);
        trace_visit_events(trace, table.node, 0, INT64_MAX, put_event_row, &table);
    }
    return true;
}

const struct writer csv_writer = {"a row for each span and event", {".csv"}, .write = write_csv};
