/* Counts passes and unexpected messages as they happen, so that no length of run loses one. */
#include "internal.h"

#include <vpmt/checks.h>

#define PEER_WORDS 6U
#define PEERS_IN_SLOT (32U * PEER_WORDS)

/* With this hash, the slot of line 0 has the present declaration, and that of line 1 + n a bit for
 * each of the nth PEERS_IN_SLOT ids. Bits of an earlier declaration count as clear. */
#define PEERS_HASH 0x50454501U

struct peers {
    uint32_t hash, line, kind;
    uint32_t declaration; /* counts them */
    uint32_t words[PEER_WORDS];
};

enum { IS_LIMITED, RULE }; /* the words of line 0 */

static volatile void *find_slot(vpmt_monitor *monitor, uint32_t hash, uint32_t line)
{
    const uint32_t number = vpmt_find_site(monitor, hash, 0, VPMT_TALLY_FILE, line);
    return number ? vpmt_at(monitor, monitor->events.sites +
                                         (number - 1) * (uint32_t)sizeof(struct vpmt_site))
                  : 0;
}

static uint32_t hash_word(uint32_t hash, uint32_t word)
{
    for (uint32_t shift = 0; shift < 32; shift += 8)
        hash = vpmt_hash_step(hash, (uint8_t)(word >> shift));
    return hash;
}

static volatile struct vpmt_tally *find_tally(vpmt_monitor *monitor, uint32_t kind, uint32_t site,
                                              uint32_t peer, uint32_t rule)
{
    const uint32_t hash = hash_word(hash_word(hash_word(VPMT_MAGIC, kind), peer), rule);
    volatile struct vpmt_tally *tally = find_slot(monitor, hash << 1 | 1, site);
    monitor->unlogged |= tally ? VPMT_HAS_TALLIES : VPMT_UNLOGGED_CHECK;
    if (tally) {
        tally->site = site;
        tally->peer = peer;
        tally->rule = rule;
        tally->kind = kind;
    }
    return tally;
}

static void count_one(volatile struct vpmt_tally *tally)
{
    if (++tally->count.low == 0)
        tally->count.high++;
}

volatile struct vpmt_tally *vpmt_monitor_point(vpmt_monitor *monitor, const char *name,
                                               const char *file, uint32_t line)
{
    volatile struct vpmt_tally *tally = 0;
    const uint32_t site = vpmt_monitor_site(monitor, name, file, line);
    const uint32_t saved = vpmt_port_lock();
    if (site)
        tally = find_tally(monitor, VPMT_TALLY_PASSES, site, 0, 0);
    else if (!monitor->frozen)
        monitor->unlogged |= VPMT_UNLOGGED_CHECK;
    vpmt_port_unlock(saved);
    return tally;
}

void vpmt_monitor_pass(vpmt_monitor *monitor, volatile struct vpmt_tally *tally)
{
    const uint32_t saved = vpmt_port_lock();
    if (tally && !monitor->frozen)
        count_one(tally);
    vpmt_port_unlock(saved);
}

static int allow(vpmt_monitor *monitor, uint32_t declaration, uint32_t peer)
{
    volatile struct peers *slot = find_slot(monitor, PEERS_HASH, 1 + peer / PEERS_IN_SLOT);
    if (!slot)
        return 0;
    for (uint32_t i = 0; slot->declaration != declaration && i < PEER_WORDS; i++)
        slot->words[i] = 0;
    slot->declaration = declaration;
    slot->words[peer % PEERS_IN_SLOT / 32] |= (uint32_t)1 << peer % 32;
    return 1;
}

/* A list that does not fit allows any peer, and so raises no false alarm. */
static void declare(vpmt_monitor *monitor, uint32_t site, const long *peers, size_t count)
{
    volatile struct peers *present = find_slot(monitor, PEERS_HASH, 0);
    int fits = present != 0;
    if (present)
        present->declaration++;
    for (size_t i = 0; fits && peers && i < count; i++)
        fits = peers[i] < 0 || allow(monitor, present->declaration, (uint32_t)peers[i]);
    if (present) {
        present->words[IS_LIMITED] = peers && fits;
        present->words[RULE] = site;
    }
    if (peers)
        monitor->unlogged |= fits ? VPMT_EXPECTS_PEERS : VPMT_UNLOGGED_CHECK;
}

void vpmt_monitor_expect(vpmt_monitor *monitor, uint32_t site, const long *peers, size_t count)
{
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->frozen)
        declare(monitor, site, peers, count);
    vpmt_port_unlock(saved);
}

static int is_expected(vpmt_monitor *monitor, const volatile struct peers *present, uint32_t peer)
{
    if (!present || !present->words[IS_LIMITED])
        return 1;
    const volatile struct peers *slot = find_slot(monitor, PEERS_HASH, 1 + peer / PEERS_IN_SLOT);
    return slot && slot->declaration == present->declaration &&
           slot->words[peer % PEERS_IN_SLOT / 32] >> peer % 32 & 1;
}

volatile struct vpmt_tally *vpmt_monitor_check_peer(vpmt_monitor *monitor, uint32_t site,
                                                    enum vpmt_direction direction, uint32_t peer)
{
    const uint32_t kind = direction == VPMT_SENT ? VPMT_TALLY_SENDS : VPMT_TALLY_RECEIVES;
    const uint32_t saved = vpmt_port_lock();
    const volatile struct peers *present = monitor->frozen ? 0 : find_slot(monitor, PEERS_HASH, 0);
    volatile struct vpmt_tally *tally =
        is_expected(monitor, present, peer)
            ? 0
            : find_tally(monitor, kind, site, peer, present->words[RULE]);
    const int is_first = tally && !vpmt_wide_get(&tally->count);
    if (is_first) {
        tally->time.low = vpmt_port_clock(monitor);
        tally->time.high = vpmt_wraps_at(monitor, tally->time.low);
    }
    if (tally)
        count_one(tally);
    vpmt_port_unlock(saved);
    return is_first ? tally : 0;
}
