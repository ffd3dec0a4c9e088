/* In each round, a node uses its wires in the order of their numbers, given by wire0..wire3, so it
 * cannot deadlock. Its other parameters add habits that are harmless, or a fault in round `when`.
 */
#include <vpmt/node.h>

enum { NONE, SEND, RECEIVE, CRASH, ASSERT, EMPTY_LOOP, BUSY_LOOP };
enum { ALT = 1, TIMEOUTS = 2, HELPER = 4, SERVER = 8, SLOW_START = 16, SLOW_ROUNDS = 32 };

static const int all_links[] = {0, 1, 2, 3};
static char message[600];
static int *volatile nowhere;
static int channel;

static void go_wrong(long fault, int link)
{
    if (fault == SEND)
        vpmt_out(link, message, 1); /* fault 1 */
    if (fault == RECEIVE)
        vpmt_in(link, message, 1); /* fault 2 */
    if (fault == CRASH)
        *nowhere = 1;             /* fault 3 */
    vpmt_assert(fault != ASSERT); /* fault 4 */
    if (fault == BUSY_LOOP)
        for (;;)
            vpmt_work(1000); /* fault 6 */
    for (;;)                 /* fault 5 */
        continue;
}

static void help(void *unused)
{
    (void)unused;
    for (char goes_on = 1; goes_on; vpmt_work(20))
        vpmt_in(channel, &goes_on, 1);
}

static void receive(int link, size_t size, long habits)
{
    const int choices[] = {link, vpmt_wired(3) ? link : 3};
    for (int tries = habits & TIMEOUTS ? 3 : 0; tries > 0; tries--)
        vpmt_alt(choices, 2, 150);
    if (habits & ALT)
        vpmt_alt(choices, 2, VPMT_FOREVER);
    vpmt_in(link, message, size);
}

static void exchange(long round, long habits)
{
    static const char *const keys[] = {"wire0", "wire1", "wire2", "wire3"};
    for (int link = 0; link < 4 && vpmt_wired(link); link++) {
        const long wire = vpmt_param(keys[link], 0);
        const size_t size = 1 + (size_t)(wire * 131 + round * 57) % sizeof message;
        if (((long)vpmt_id() < vpmt_peer(link)) == (wire + round) % 2)
            vpmt_out(link, message, size);
        else
            receive(link, size, habits);
    }
}

void vpmt_main(void)
{
    const long habits = vpmt_param("habits", 0), rounds = vpmt_param("rounds", 0);
    if (habits & HELPER) {
        channel = vpmt_channel();
        vpmt_spawn(help, NULL);
    }
    for (long round = 1; round <= rounds; round++) {
        if (round == vpmt_param("when", 0))
            go_wrong(vpmt_param("fault", NONE), (int)vpmt_param("on", 0));
        const int is_slow =
            (habits & SLOW_START && round == 1) || (habits & SLOW_ROUNDS && round % 4 == 1);
        vpmt_work(is_slow ? 40000 : 50 + (vpmt_id() * 37 + (unsigned)round * 91) % 200);
        if (habits & HELPER)
            vpmt_out(channel, &(char){(char)(round < rounds)}, 1);
        vpmt_sleep(60);
        exchange(round, habits);
    }
    if (habits & SERVER) {
        vpmt_server();
        vpmt_alt(all_links, 4, VPMT_FOREVER);
    }
}
