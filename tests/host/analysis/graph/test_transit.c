#include "tests/support/test.h"

#include "base/random.h"
#include "host/analysis/graph/transit.h"

enum { KEYS = 256 };

/* Keys that differ in any one field are all among these. */
static struct transit_key key_of(uint32_t number)
{
    return (struct transit_key){number & 3, number >> 2 & 3, number >> 4 & 3, number >> 6};
}

TEST(an_entry_is_added_once_and_starts_empty)
{
    struct transit transit = {0};
    assert_null(transit_find(&transit, key_of(0)));
    struct transit_entry *entry = transit_get(&transit, key_of(0));
    assert_non_null(entry);
    entry->steps[1] = 7;
    entry->is_open[1] = true;
    assert_int_equal(transit_get(&transit, key_of(0))->steps[1], 7);
    assert_int_equal(transit.count, 1);
    transit_remove(&transit, transit_find(&transit, key_of(0)));
    entry = transit_get(&transit, key_of(0));
    assert_true(entry->steps[1] == 0 && !entry->is_open[1]);
    free(transit.entries);
}

/* About half of the keys are in it at a time, so searches collide and wrap round its end. */
TEST(no_entry_is_lost_as_others_come_and_go)
{
    struct transit transit = {0};
    uint32_t expected[KEYS] = {0};
    uint64_t random = 1;
    for (uint32_t round = 1; round <= 5000; round++) {
        const uint32_t number = (uint32_t)random_below(&random, KEYS);
        if (expected[number])
            transit_remove(&transit, transit_find(&transit, key_of(number)));
        else
            transit_get(&transit, key_of(number))->steps[0] = round;
        expected[number] = expected[number] ? 0 : round;
        size_t count = 0;
        for (uint32_t i = 0; i < KEYS; i++) {
            const struct transit_entry *entry = transit_find(&transit, key_of(i));
            assert_int_equal(entry ? entry->steps[0] : 0, expected[i]);
            count += entry != NULL;
        }
        assert_int_equal(transit.count, count);
    }
    free(transit.entries);
}

TEST(its_size_follows_what_is_under_way_and_not_all_that_ever_was)
{
    struct transit transit = {0};
    for (uint32_t serial = 0; serial < 10000; serial++) {
        assert_non_null(transit_get(&transit, (struct transit_key){.serial = serial}));
        if (serial >= 10)
            transit_remove(&transit,
                           transit_find(&transit, (struct transit_key){.serial = serial - 10}));
    }
    assert_in_range(transit.capacity, 10, 64);
    free(transit.entries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_added_once_and_starts_empty),
        cmocka_unit_test(no_entry_is_lost_as_others_come_and_go),
        cmocka_unit_test(its_size_follows_what_is_under_way_and_not_all_that_ever_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
