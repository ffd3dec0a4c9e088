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

static void put_track(const struct table *table, const struct trace *trace, enum track track)
{
    struct span_cursor cursor = trace_seek(trace, table->node, track, 0);
    struct span_name room;
    for (struct span span; trace_next_span(&cursor, &span);) {
        const char *name = export_span_name(table->run, track, span.value, &room);
        const bool is_processor = track == TRACK_PROCESSOR;
        if (span.value == SPAN_OVERVIEW && is_processor)
            put_span(table, "overview", &span, "", span.totals[0]);
        else if (span.value == SPAN_OVERVIEW)
            for (unsigned lane = 0; lane < TRACK_LANES; lane++)
                put_span(table, "link_overview", &span,
                         export_span_name(table->run, track, 1U << lane, &room), span.totals[lane]);
        else if (span.value == SPAN_UNKNOWN)
            put_span(table, is_processor ? "unknown" : "link_unknown", &span, "", RUN_UNKNOWN);
        else if (is_processor)
            put_span(table, "state", &span, name,
                     trace_is_running(trace, span.value) ? span.end - span.start : 0);
        else
            put_span(table, "link_state", &span, name, RUN_UNKNOWN);
    }
}

static bool put_event_row(void *context, const struct event *event)
{
    static const char *const flags[] = {"", "unfinished", "nonblocking", "unfinished nonblocking"};
    const struct table *table = context;
    const struct names *texts = &table->run->texts;
    const bool is_call = event_is_call(event);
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
        put_track(&table, trace, TRACK_PROCESSOR);
        if (export_has_links(trace, table.node))
            put_track(&table, trace, TRACK_LINKS);
        trace_visit_events(trace, table.node, 0, INT64_MAX, put_event_row, &table);
    }
    return true;
}

const struct writer csv_writer = {"a row for each span and event", {".csv"}, .write = write_csv};
