#include "host/collect/sources/gdb/search.h"

#include "base/units.h"
#include "host/collect/region/read.h"
#include "host/collect/sources/gdb/halt.h"
#include "host/collect/sources/stale.h"

#include <inttypes.h>

/* Where RAM begins on Cortex-M, and on most RISC-V chips. */
static const uint64_t ram_bases[] = {0x20000000, 0x80000000};

enum { LARGEST_RAM = 256 << 20, SCANNED_BYTES = 256 << 10 };

/* The target runs for twice as long each time, about a second in all. */
#define FIRST_RUN (16 * NS_PER_MS)
#define LAST_RUN (512 * NS_PER_MS)

/* Where there is no memory, a read is refused and the search goes on. */
struct search {
    struct gdb *gdb;
    const volatile sig_atomic_t *interrupted;
    struct error *error;
    struct candidates candidates;
    uint64_t unreadable; /* the address of a header that is of no use, or 0 */
    size_t watched;      /* how many of the candidates were watched for a tick */
    bool has_tick;
};

static bool can_go_on(const struct search *search)
{
    return !search->gdb->is_lost && !*search->interrupted;
}

static bool try_read(struct search *search, uint64_t address, void *bytes, size_t size)
{
    return can_go_on(search) && gdb_read(search->gdb, address, bytes, size, search->error);
}

static void try_address(struct search *search, uint64_t address)
{
    uint32_t front[REGION_FRONT_BYTES / 4];
    struct region_header header;
    struct error why;
    if (address % 4 != 0 || !try_read(search, address, front, sizeof *front) ||
        *front != VPMT_MAGIC || !try_read(search, address, front, sizeof front))
        return;
    const enum region_kind kind = region_read_header(&header, front, sizeof front, &why);
    if (kind == REGION_FOUND)
        stale_add(&search->candidates, address, &header);
    else if (kind == REGION_UNREADABLE)
        search->unreadable = address;
}

static void try_top(struct search *search, int64_t memory, int64_t reserve)
{
    for (size_t i = 0; i < COUNT_OF(ram_bases) && reserve <= memory; i++)
        try_address(search, ram_bases[i] + (uint64_t)(memory - reserve));
}

/* Nodes that share their settings are declared together. */
static void try_described_tops(struct search *search, const struct net *net)
{
    for (uint32_t node = 0; node < net->nodes.count; node++) {
        const int64_t reserve = net_reserve(net, node);
        if (node == 0 || net->nodes.items[node].settings != net->nodes.items[node - 1].settings)
            try_top(search, net_settings_of(net, node)->memory,
                    reserve ? reserve : VPMT_DEFAULT_RESERVE);
    }
}

/* A Cortex-M's vector table begins with the top of the stack, which lies just below a reserve.
 * Gives that address, or 0. */
static uint64_t try_above_stack(struct search *search)
{
    uint32_t top;
    if (!try_read(search, 0, &top, sizeof top) || top >> 28 != ram_bases[0] >> 28)
        return 0;
    try_address(search, top);
    return top;
}

static void try_usual_tops(struct search *search)
{
    for (int64_t power = 64 << 10; power <= LARGEST_RAM; power *= 2)
        for (int64_t quarters = 4; quarters < 8; quarters++)
            try_top(search, power / 4 * quarters, VPMT_DEFAULT_RESERVE);
}

static void scan(struct search *search, uint64_t from, uint64_t to)
{
    uint32_t words[GDB_MOST_READ / 4];
    for (uint64_t at = from; at < to && try_read(search, at, words, sizeof words);
         at += sizeof words)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (words[i] == VPMT_MAGIC)
                try_address(search, at + 4 * i);
}

/* For a buffer among the firmware's variables, and for a smaller reserve within an older one. */
static void scan_all(struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(ram_bases); i++)
        scan(search, ram_bases[i], ram_bases[i] + SCANNED_BYTES);
    for (size_t i = 0; i < search->candidates.count; i++) {
        const uint64_t start = search->candidates.items[i].address;
        const uint64_t end = start + search->candidates.items[i].header.config.size;
        if ((end - 1) % LARGEST_RAM >= SCANNED_BYTES)
            scan(search, start, end);
    }
}

/* The periodic call goes on counting in the present firmware's region, even if that is frozen. */
static void watch_for_tick(struct search *search)
{
    bool may_tick = false;
    for (; search->watched < search->candidates.count; search->watched++)
        may_tick |= search->candidates.items[search->watched].header.config.tick_hz > 0;
    for (int64_t ns = FIRST_RUN; may_tick && ns <= LAST_RUN && !search->has_tick; ns *= 2) {
        if (search->gdb->was_halted || !can_go_on(search) ||
            !halt_run_for(search->gdb, ns, search->error))
            return;
        for (size_t i = 0; i < search->candidates.count; i++) {
            struct candidate *candidate = &search->candidates.items[i];
            uint32_t ticks;
            candidate->is_in_use =
                try_read(search, candidate->address + offsetof(struct vpmt_region, ticks), &ticks,
                         sizeof ticks) &&
                ticks > candidate->header.ticks;
            search->has_tick |= candidate->is_in_use;
        }
    }
}

static void find_candidates(struct search *search, const struct net *net, uint64_t hint)
{
    const uint64_t above_stack = try_above_stack(search);
    if (hint)
        try_address(search, hint);
    try_described_tops(search, net);
    try_usual_tops(search);
    watch_for_tick(search);
    if (search->has_tick)
        return;
    scan_all(search);
    watch_for_tick(search);
    for (size_t i = 0; !search->has_tick && i < search->candidates.count; i++)
        search->candidates.items[i].is_in_use = search->candidates.items[i].address == above_stack;
}

static bool choose(const struct search *search, struct raw_regions *raw, uint64_t *address)
{
    static const char remedy[] =
        "give --elf with the firmware's ELF file, or --address with the region's address";
    const char *name = search->gdb->line->name;
    struct error why;
    if (search->candidates.count == 0) {
        *address = search->unreadable; /* reading it will say what is wrong */
        return *address ||
               fail(search->error, "%s: found no region in the usual places; %s", name, remedy);
    }
    const struct candidate *chosen = stale_choose(&search->candidates, &raw->net, &why);
    if (!chosen)
        return fail(search->error, "%s: found %s; %s", name, why.text, remedy);
    *address = chosen->address;
    if (!chosen->is_in_use && (chosen->header.config.tick_hz || search->unreadable))
        raw_regions_warn(
            raw,
            "the region at 0x%" PRIx64 " of %s was not seen to tick, so it may be left "
            "from earlier firmware; to be sure, give --elf with the file that was flashed",
            *address, raw_regions_name(raw, &chosen->header.config).text);
    return true;
}

bool search_region(struct gdb *gdb, struct raw_regions *raw, const struct source_options *options,
                   uint64_t *address, struct error *error)
{
    struct search search = {.gdb = gdb, .interrupted = options->interrupted, .error = error};
    find_candidates(&search, &raw->net, *address);
    return !gdb->is_lost &&
           (!*options->interrupted || fail(error, "%s: interrupted", gdb->line->name)) &&
           choose(&search, raw, address);
}
