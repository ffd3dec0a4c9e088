#include "tests/support/test.h"

#include "base/random.h"
#include "netdesc/layout/layout.h"
#include "netdesc/layout/positions.h"
#include "tests/support/description.h"

static double distance(const struct net *net, size_t a, size_t b)
{
    const struct net_position p = net->nodes.items[a].position, q = net->nodes.items[b].position;
    return hypotf(p.x - q.x, p.y - q.y);
}

static struct net *laid_out(struct net *net)
{
    struct error error;
    assert_ok(net_lay_out(net, &error));
    for (size_t a = 0; a < net->nodes.count; a++)
        for (size_t b = 0; b < a; b++)
            if (!(distance(net, a, b) > 0.97))
                fail_msg("%s is too near %s in:\n%s", net->nodes.items[a].name,
                         net->nodes.items[b].name, read_text("app.net"));
    return net;
}

/* The same wiring with no positions, no link numbers, and the nodes in another order. */
static struct net *shuffled(const char *text, uint64_t seed)
{
    const struct net *shape = described(text);
    uint32_t *ids = calloc(shape->nodes.count, sizeof *ids);
    struct buffer plain = {0};
    assert_non_null(ids);
    for (uint32_t i = 0; i < shape->nodes.count; i++) {
        const uint64_t other = random_below(&seed, i + 1);
        ids[i] = ids[other];
        ids[other] = i;
    }
    buffer_printf(&plain, "node n[%zu]\n", shape->nodes.count);
    for (size_t i = 0; i < shape->wires.count; i++)
        buffer_printf(&plain, "link n[%u].port n[%u].port\n", ids[shape->wires.items[i].a.node],
                      ids[shape->wires.items[i].b.node]);
    struct net *net = described(plain.data);
    buffer_free(&plain);
    free(ids);
    return laid_out(net);
}

static size_t count_long_wires(const struct net *net, double longest)
{
    size_t count = 0;
    for (size_t i = 0; i < net->wires.count; i++)
        count += distance(net, net->wires.items[i].a.node, net->wires.items[i].b.node) > longest;
    return count;
}

TEST(shapes_are_recognised_from_plain_links)
{
    static const struct {
        const char *text;
        size_t wrapping_wires;
    } cases[] = {{"mesh g 5x9", 0},
                 {"mesh g 2x3", 0},
                 {"mesh g 16x16", 0},
                 {"torus g 3x3", 6},
                 {"torus g 4x4", 8},
                 {"torus g 4x7", 11},
                 {"torus g 9x6", 15},
                 {"ring r 3", 0},
                 {"ring r 20", 0},
                 {"ring r 201", 0},
                 {"pipe p 300", 0},
                 {"mesh g 4x6\nfor r in 0..3 link g[r][5].1 g[r][0].3", 4},
                 {"mesh g 4x4\nnode root\nlink root.0 g[0][0].0", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (uint64_t seed = 0; seed < 8; seed++)
            if (count_long_wires(shuffled(cases[i].text, seed), 1.02) != cases[i].wrapping_wires)
                fail_msg("not recognised: %s", cases[i].text);
    assert_int_equal(count_long_wires(shuffled("hypercube h 3", 1), 1.9), 8);
    assert_int_equal(count_long_wires(shuffled("tree t 7", 1), 1.5), 0);
}

static struct net_position size_of(const struct net *net)
{
    struct net_position most = {1, 1};
    for (size_t i = 0; i < net->nodes.count; i++)
        most = (struct net_position){fmaxf(most.x, net->nodes.items[i].position.x + 1),
                                     fmaxf(most.y, net->nodes.items[i].position.y + 1)};
    return most;
}

TEST(long_things_fill_a_screen)
{
    static const char *const cases[] = {
        "pipe p 2000",
        "ring r 2000",
        "tree t 2047",
        "tree t 2000 fanout=3",
        "node n[2000]",
        "pipe p 1000\nnode s[1000]\nfor i in 0..999 link p[i].0 s[i].0",
        "ring r 2000\nfor i in 0..1999 link r[i].0 r[(i*7+3)%2000].2",
        "node n[2000]\nfor i in 1..1999 link n[0].port n[i].0"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct net_position size = size_of(shuffled(cases[i], 1));
        assert_near(size.x / size.y, 1.5, 0.8);
        assert_true(size.x * size.y < 10 * 2000);
    }
}

TEST(given_positions_stay_and_the_rest_make_way)
{
    const struct net *net = laid_out(
        described("node fixed at=1,1\nnode root\nmesh g 3x3\nring r 6\ntree t 9\nhypercube h 4\n"
                  "node loose[5]\nnode w[30]\nfor i in 0..28 link w[i].1 w[i+1].0\n"
                  "link root.0 g[2][1].2\nlink w[0].0 r[0].0"));
    assert_near(net->nodes.items[0].position.x, 1, 0);
    assert_near(net->nodes.items[0].position.y, 1, 0);
    assert_near(distance(net, 1, net_find_node(net, "g[2][1]")), 1, 0);
    net = laid_out(described("mesh g 2x2 at=10,20"));
    assert_near(net->nodes.items[3].position.x, 11, 0);
    assert_near(net->nodes.items[3].position.y, 21, 0);
}

TEST(every_spoke_of_a_star_is_as_long_as_the_others)
{
    for (unsigned count = 5; count <= 33; count++) {
        char text[32];
        snprintf(text, sizeof text, "star s %u", count);
        const struct net *net = laid_out(described(text));
        const double length = distance(net, 0, 1);
        assert_int_equal(count_long_wires(net, length - 0.01), count - 1);
        assert_int_equal(count_long_wires(net, length + 0.01), 0);
        assert_int_equal(count_long_wires(shuffled(text, count), length + 0.01), 0);
    }
}

/* Its nodes are in two rows, and a bar between those would pass through no node. */
static void assert_room_for_a_bar(const struct net *net, const struct net_bus *bus)
{
    const struct net_end *ends = &net->bus_ends.items[bus->first_end];
    struct net_position least = net->nodes.items[ends->node].position, most = least;
    for (size_t i = 0; i < bus->end_count; i++) {
        least = positions_min(least, net->nodes.items[ends[i].node].position);
        most = positions_max(most, net->nodes.items[ends[i].node].position);
    }
    assert_near(most.y - least.y, 2, 0);
    for (size_t i = 0; i < net->nodes.count; i++) {
        const struct net_position at = net->nodes.items[i].position;
        assert_false(at.x >= least.x && at.x <= most.x && at.y > least.y && at.y < most.y);
    }
}

TEST(the_nodes_of_a_bus_lie_in_rows_along_it)
{
    static const char *const cases[] = {
        "node n[2]\nbus b n.0",
        "node c\nnode d[30]\nbus b c.0 d.0",
        "node c\nnode g[3]\nnode d[15]\nbus top c.0 g.0\nfor i in 0..2 bus b[i] g[i].1\n"
        "for i in 0..14 bus b[i%3] d[i].0",
        "node hub\nnode g[2]\nnode d[8]\nfor i in 0..1 link hub.i g[i].0\n"
        "for i in 0..1 bus b[i] g[i].1\nfor i in 0..7 bus b[i/4] d[i].0",
        "node n[4]\nnode s[12]\nbus b n.9\nfor i in 0..11 link n[1+i/4].(i%4) s[i].0",
        "mesh g 4x4\nnode d[9]\nbus b d.0\nlink d[0].1 g[0][0].4"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct net *net = laid_out(described(cases[i]));
        for (size_t bus = 0; bus < net->buses.count; bus++)
            assert_room_for_a_bar(net, &net->buses.items[bus]);
    }
    assert_near(size_of(laid_out(described(cases[1]))).x, 16, 0);
}

TEST(any_wiring_gets_room_and_the_same_picture_each_time)
{
    for (uint64_t round = 0, seed = 7; round < 120; round++) {
        const unsigned count = 1 + (unsigned)random_below(&seed, 50);
        struct buffer text = {0};
        buffer_printf(&text, "node n[%u]\n%s", count, round % 3 ? "" : "set n[0] at=-3.5,2\n");
        for (uint64_t wires = random_below(&seed, 2 * count); wires > 0; wires--) {
            buffer_printf(&text, "link n[%u].port", (unsigned)random_below(&seed, count));
            buffer_printf(&text, " n[%u].port\n", (unsigned)random_below(&seed, count));
        }
        for (unsigned bus = 0; round >= 60 && count > 1 && bus <= round % 4; bus++) {
            const unsigned start = (unsigned)random_below(&seed, count - 1);
            buffer_printf(&text, "for i in %u..%u bus b%u n[i].%u\n", start,
                          start + 1 + (unsigned)random_below(&seed, count - 1 - start), bus, bus);
        }
        char *first = strdup(net_as_json(laid_out(described(text.data))));
        assert_string_equal(net_as_json(laid_out(described(text.data))), first);
        free(first);
        buffer_free(&text);
    }
}

TEST(the_nodes_of_two_buses_lie_in_one_row_between_them)
{
    const struct net *net = laid_out(described("node n[6]\nbus a n.0\nbus b n.1"));
    for (size_t node = 1; node < net->nodes.count; node++)
        assert_near(net->nodes.items[node].position.y, net->nodes.items[0].position.y, 0);
}

TEST(a_wide_tree_has_its_levels_in_rings)
{
    const struct net *net = laid_out(described("tree t 73 fanout=8"));
    for (size_t node = 1; node < net->nodes.count; node++)
        assert_near(distance(net, 0, node), distance(net, 0, 1) * (node > 8 ? 2 : 1), 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_recognised_from_plain_links),
        cmocka_unit_test(long_things_fill_a_screen),
        cmocka_unit_test(given_positions_stay_and_the_rest_make_way),
        cmocka_unit_test(every_spoke_of_a_star_is_as_long_as_the_others),
        cmocka_unit_test(the_nodes_of_a_bus_lie_in_rows_along_it),
        cmocka_unit_test(any_wiring_gets_room_and_the_same_picture_each_time),
        cmocka_unit_test(the_nodes_of_two_buses_lie_in_one_row_between_them),
        cmocka_unit_test(a_wide_tree_has_its_levels_in_rings),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
