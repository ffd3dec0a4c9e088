#include "host/analysis/hangs/link_uses.h"

#include <stdlib.h>

static struct detail_cursor seek_detail(const struct trace *trace, uint32_t node, enum track track)
{
    return lanes_seek_detail(trace, node, track, (struct interval){0, trace_run(trace)->duration});
}

static struct bank_end read_bank(const struct trace *trace, uint32_t node, enum track track)
{
    struct bank_end bank = {0};
    struct interval before[TRACK_LANES] = {0};
    struct detail_cursor reader = seek_detail(trace, node, track);
    for (struct span span; lanes_next_detail(&reader, &span);) {
        for (uint32_t on = span.value; on; on &= on - 1) {
            const int lane = __builtin_ctz(on);
            if (bank.ended[lane] == 0 || bank.last[lane].end < span.start) {
                before[lane] = bank.last[lane];
                bank.last[lane].start = span.start;
                bank.ended[lane]++;
            }
            bank.last[lane].end = span.end;
        }
    }
    bank.detail = reader.detail;
    bank.has_overview = reader.has_overview;

    const struct run *run = trace_run(trace);
    const struct run_node *facts = &run->nodes.items[node];
    const uint64_t still_on =
        facts->wait_count > 0 ? run_final_lanes(run, facts) >> track_bank(track) * TRACK_LANES : 0;
    for (uint32_t lane = 0; lane < TRACK_LANES; lane++) {
        if (still_on >> lane & 1 && bank.ended[lane] > 0 &&
            bank.last[lane].end == bank.detail.end) {
            bank.last[lane] = before[lane];
            bank.ended[lane]--;
        }
    }
    return bank;
}

bool link_uses_read(struct link_uses *uses, const struct trace *trace)
{
    const size_t count = trace_run(trace)->nodes.count;
    *uses = (struct link_uses){trace, calloc(count * NET_BANKS, sizeof *uses->banks)};
    for (uint32_t node = 0; uses->banks && node < count; node++) {
        const uint32_t tracks = trace_link_tracks(trace, node) | trace_tracks(trace, node);
        for_each_track (track, tracks & LINK_TRACKS)
            uses->banks[track_bank(track) * count + node] = read_bank(trace, node, track);
    }
    return uses->banks;
}

void link_uses_free(struct link_uses *uses)
{
    free(uses->banks);
}

const struct bank_end *link_uses_bank(const struct link_uses *uses, uint32_t node, uint32_t link)
{
    static const struct bank_end none;
    const size_t count = trace_run(uses->trace)->nodes.count;
    return link < NET_LINKS ? &uses->banks[link / NET_BANK_LINKS * count + node] : &none;
}

static struct interval next_span_on(struct use_cursor *cursor)
{
    for (struct span span; lanes_next_detail(&cursor->reader, &span);)
        if (span.value >> cursor->lane & 1)
            return (struct interval){span.start, span.end};
    return (struct interval){0, 0};
}

struct use_cursor link_uses_seek(const struct link_uses *uses, uint32_t node, uint32_t lane)
{
    struct use_cursor cursor = {seek_detail(uses->trace, node, link_track(lane_link(lane))),
                                lane % TRACK_LANES, .use = {INT64_MIN, INT64_MIN}};
    cursor.ahead = next_span_on(&cursor);
    return cursor;
}

const struct interval *link_use_after(struct use_cursor *cursor, int64_t time)
{
    while (cursor->use.end <= time) {
        if (cursor->ahead.end == 0)
            return NULL;
        cursor->use = cursor->ahead;
        do {
            cursor->use.end = cursor->ahead.end;
            cursor->ahead = next_span_on(cursor);
        } while (cursor->ahead.end != 0 && cursor->ahead.start <= cursor->use.end);
    }
    return &cursor->use;
}
