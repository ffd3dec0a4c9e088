#include "host/collect/output/checks.h"

#include "base/buffer.h"
#include "base/units.h"
#include "host/collect/decode/event_log.h"
#include "host/collect/decode/site_texts.h"

#include <string.h>
#include <vpmt/tally.h>

struct reader {
    struct run *run;
    struct site_reader sites;
    uint32_t node;
    const struct decoded_node *decoded;
};

static struct site_texts texts_of(struct reader *reader, uint32_t site)
{
    const struct region *region = reader->decoded->region;
    return site > 0 && site <= event_log_site_count(region)
               ? site_reader_get(&reader->sites, region, site)
               : (struct site_texts){0, 0};
}

static int64_t count_of(const struct vpmt_tally *tally)
{
    return (int64_t)MIN(vpmt_wide_get(&tally->count), (uint64_t)INT64_MAX);
}

static bool add_point(struct reader *reader, const struct vpmt_tally *tally)
{
    const struct site_texts texts = texts_of(reader, tally->site);
    const struct run_total total = {TOTAL_OF_POINT, reader->node,
                                    names_text(&reader->run->texts, texts.name), count_of(tally),
                                    .source = names_text(&reader->run->texts, texts.source)};
    return array_push(&reader->run->totals, total);
}

static const char *place_of(struct reader *reader, uint32_t site)
{
    return names_text(&reader->run->texts, texts_of(reader, site).source);
}

static void word_place(struct buffer *text, const char *place)
{
    if (*place)
        buffer_printf(text, " at %s", place);
}

static bool add_breach(struct reader *reader, const struct vpmt_tally *tally)
{
    struct run *run = reader->run;
    const int64_t time = decoded_time(reader->decoded, vpmt_wide_get(&tally->time));
    struct run_misuse misuse = {CLAMP(time, 0, run->duration), reader->node,
                                node_table_find(reader->sites.table, tally->peer),
                                .is_unexpected_pair = true};
    struct buffer text = {0};
    buffer_printf(&text, "%s %s ", run->nodes.items[misuse.node].name,
                  tally->kind == VPMT_TALLY_SENDS ? "sent to" : "received from");
    if (misuse.other == NET_NONE)
        buffer_printf(&text, "node %u", tally->peer);
    else
        buffer_add_text(&text, run->nodes.items[misuse.other].name);
    const struct call_reader *calls = reader->sites.table->calls;
    word_place(&text, calls ? calls->place_of_site(calls, reader->node, tally->site)
                            : place_of(reader, tally->site));
    buffer_printf(&text, " after %s", format_time(misuse.time).text);
    if (count_of(tally) > 1)
        buffer_printf(&text, ", and %s time%s more", format_count(count_of(tally) - 1).text,
                      plural((uint64_t)count_of(tally) - 1));
    buffer_add_text(&text, ", which its vpmt_expect()");
    word_place(&text, place_of(reader, tally->rule));
    buffer_add_text(&text, " does not allow");
    misuse.text = names_keep(&run->texts, buffer_text(&text));
    const bool ok = !text.failed && array_push(&run->misuses, misuse);
    buffer_free(&text);
    return ok;
}

static bool read_tallies(struct reader *reader)
{
    const struct region *region = reader->decoded->region;
    bool ok = true;
    for (uint32_t i = 0; ok && i < event_log_site_count(region); i++) {
        struct vpmt_tally tally;
        memcpy(&tally, &event_log_sites(region)[i], sizeof tally);
        if (memcmp(tally.file, VPMT_TALLY_FILE, sizeof VPMT_TALLY_FILE) != 0 || !count_of(&tally))
            continue;
        if (tally.kind == VPMT_TALLY_PASSES)
            ok = add_point(reader, &tally);
        else if (tally.kind == VPMT_TALLY_SENDS || tally.kind == VPMT_TALLY_RECEIVES)
            ok = add_breach(reader, &tally);
    }
    region_set_aside(region);
    return ok;
}

static bool note_lack(struct run *run, const char *name, size_t count, bool has_events)
{
    struct buffer text = {0};
    buffer_add_text(&text, name);
    if (count > 1)
        buffer_printf(&text, " and %s more", format_count((int64_t)count - 1).text);
    buffer_add_text(&text, has_events ? " had no room for some of the checks of vpmt_pass() or "
                                        "vpmt_expect(); a larger reserve keeps them"
                                      : " called vpmt_pass() or vpmt_expect(), which do nothing "
                                        "without events=on (vpmt-run --events)");
    run->capabilities.lacks_checks = true;
    const bool ok = !text.failed && array_push(&run->notes, names_keep(&run->texts, text.data));
    buffer_free(&text);
    return ok;
}

bool checks_describe(struct run *run, const struct node_table *table)
{
    struct reader reader = {run, .sites = {.table = table, .texts = &run->texts}};
    size_t lack_count = 0;
    uint32_t first_lack = 0;
    bool ok = true;
    for (; ok && reader.node < table->nodes.count; reader.node++) {
        reader.decoded = &table->nodes.items[reader.node];
        if (reader.decoded->checks & VPMT_EXPECTS_PEERS)
            run->capabilities.expects_peers = true;
        if (reader.decoded->checks & VPMT_UNLOGGED_CHECK && lack_count++ == 0)
            first_lack = reader.node;
        if (reader.decoded->checks & VPMT_HAS_TALLIES && reader.decoded->boot_count > 0)
            ok = read_tallies(&reader);
    }
    site_reader_free(&reader.sites);
    return ok && (lack_count == 0 ||
                  note_lack(run, run->nodes.items[first_lack].name, lack_count,
                            table->nodes.items[first_lack].config.options & VPMT_EVENTS));
}
