#include "host/collect/probe/search.h"

#include "host/collect/region.h"

/* Where RAM begins on Cortex-M, and on most RISC-V chips. */
static const uint64_t ram_bases[] = {0x20000000, 0x80000000};

enum { LARGEST_RAM = 256 << 20, SCANNED_BYTES = 256 << 10 };

/* Where there is no memory, a read is refused and the search goes on. */
struct search {
    struct gdb *gdb;
    const volatile sig_atomic_t *interrupted;
    struct error *error;
    uint64_t address;
    bool is_found;
};

static bool look(struct search *search, uint64_t address, void *bytes, size_t size)
{
    return !search->is_found && !search->gdb->is_lost && !*search->interrupted &&
           gdb_read(search->gdb, address, bytes, size, search->error);
}

static void try_address(struct search *search, uint64_t address)
{
    uint8_t start[offsetof(struct vpmt_region, check)];
    struct error why;
    if (address % 4 == 0 && look(search, address, start, sizeof start)) {
        search->is_found = region_identify(start, sizeof start, &why) != REGION_NONE;
        search->address = address;
    }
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

/* A Cortex-M's vector table begins with the top of the stack, which lies just below a reserve. */
static void try_above_stack(struct search *search)
{
    uint32_t top;
    if (look(search, 0, &top, sizeof top) && top >> 28 == ram_bases[0] >> 28)
        try_address(search, top);
}

static void try_usual_tops(struct search *search)
{
    for (int64_t power = 64 << 10; power <= LARGEST_RAM; power *= 2)
        for (int64_t quarters = 4; quarters < 8; quarters++)
            try_top(search, power / 4 * quarters, VPMT_DEFAULT_RESERVE);
}

/* A buffer among the firmware's variables. */
static void scan(struct search *search, uint64_t base)
{
    uint32_t words[GDB_MOST_READ / 4];
    for (uint64_t at = base; at < base + SCANNED_BYTES && look(search, at, words, sizeof words);
         at += sizeof words)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (words[i] == VPMT_MAGIC)
                try_address(search, at + 4 * i);
}

bool search_region(struct gdb *gdb, const struct net *net, const struct source_options *options,
                   uint64_t *address, struct error *error)
{
    struct search search = {.gdb = gdb, .interrupted = options->interrupted, .error = error};
    try_described_tops(&search, net);
    try_above_stack(&search);
    try_usual_tops(&search);
    for (size_t i = 0; i < COUNT_OF(ram_bases); i++)
        scan(&search, ram_bases[i]);
    *address = search.address;
    if (gdb->is_lost)
        return false;
    if (*options->interrupted)
        return fail(error, "%s: interrupted", gdb->line->name);
    return search.is_found ||
           fail(error,
                "%s: found no region in the usual places; give --elf with the firmware's ELF "
                "file, or --address with the region's address",
                gdb->line->name);
}
