/* Works, sleeps and talks at random. Every node takes its wires in one global order, given by the
 * keys wire0..wire31, and both ends of a wire make the same choices: so it cannot deadlock. If all
 * have bus=LINK, each also sends there in every round, and has a process that only receives. */
#include <stdio.h>
#include <stdlib.h>
#include <vpmt/node.h>

static void pass_time(void)
{
    const uint32_t length = 1U << rand() % 11;
    if (rand() % 3 == 0)
        vpmt_sleep(length);
    else if (rand() % 2)
        vpmt_work(length);
    else
        for (volatile uint32_t i = 0; i < length; i++)
            ;
}

static void background(void *unused)
{
    (void)unused;
    for (int i = 0; i < 40; i++)
        pass_time();
}

static void talk(int link, uint32_t choice)
{
    static char bytes[256];
    const size_t size = 1 + (choice >> 16) % sizeof bytes;
    if (choice >> 30 == 0)
        return;
    if ((choice >> 29 & 1) == (vpmt_peer(link) > (long)vpmt_id())) {
        vpmt_out(link, bytes, size);
        return;
    }
    while (rand() % 2 && vpmt_alt(&link, 1, 50) == VPMT_TIMEOUT)
        pass_time();
    vpmt_in(link, bytes, size);
}

/* Some nodes get several messages in a round, and some none. */
static long addressee(long sender, long round)
{
    const uint32_t count = vpmt_node_count(), choice = (uint32_t)(round * count + sender);
    return (sender + 1 + (choice * 2654435761U >> 16) % (count - 1)) % count;
}

/* The first byte says how many follow, and the others who sent them. */
static void send_on_bus(int link, long round)
{
    unsigned char bytes[256] = {(unsigned char)rand()};
    for (int i = 1; i <= bytes[0]; i++)
        bytes[i] = (unsigned char)vpmt_id();
    vpmt_send(link, addressee(vpmt_id(), round), bytes, 1U + bytes[0]);
}

static void receive_on_bus(void *unused)
{
    (void)unused;
    const int link = (int)vpmt_param("bus", -1);
    const long count = vpmt_node_count(), rounds = vpmt_param("rounds", 1), id = vpmt_id();
    for (long turn = 0; turn < rounds * count; turn++) {
        unsigned char size, bytes[255];
        if (addressee(turn % count, turn / count) != id)
            continue;
        const long sender = vpmt_receive(link, &size, 1);
        vpmt_in(link, bytes, size);
        vpmt_assert(size == 0 || (bytes[0] == sender && bytes[size - 1] == sender));
        pass_time();
    }
}

void vpmt_main(void)
{
    const long wires = 2 * (long)vpmt_node_count(), bus = vpmt_param("bus", -1);
    signed char links[128] = {0}; /* of each wire, from 1 */
    for (int link = 0; link < 32; link++) {
        char key[8];
        snprintf(key, sizeof key, "wire%d", link);
        if (vpmt_param(key, -1) >= 0)
            links[vpmt_param(key, -1)] = (signed char)(link + 1);
    }
    if (rand() % 2)
        vpmt_spawn(background, NULL);
    if (bus >= 0)
        vpmt_spawn(receive_on_bus, NULL);
    for (long turn = 0, turns = vpmt_param("rounds", 1) * wires; turn < turns; turn++) {
        if (links[turn % wires]) {
            pass_time();
            talk(links[turn % wires] - 1, (uint32_t)turn * 2654435761U);
        }
        if (bus >= 0 && turn % wires == 0)
            send_on_bus((int)bus, turn / wires);
    }
    vpmt_work(1);
}
