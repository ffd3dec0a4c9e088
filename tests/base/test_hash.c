#include "tests/support/test.h"

#include "base/hash.h"

TEST(a_search_gives_every_number_with_its_hash_and_no_other)
{
    enum { COUNT = 3000, HASHES = 1000 };
    struct hash_table table = {0};
    assert_int_equal(hash_next(&table, &(struct hash_search){.hash = 1}), 0);
    /* These all start in one of the last slots, and run on into the first. */
    for (uint32_t number = 1; number <= COUNT; number++)
        assert_true(hash_add(&table, ~(number % HASHES << 16)));
    for (uint32_t key = 0; key <= HASHES; key++) {
        struct hash_search search = {.hash = ~(key << 16)};
        size_t found = 0;
        for (uint32_t number; (number = hash_next(&table, &search)); found++)
            assert_int_equal(number % HASHES, key);
        assert_int_equal(found, key < HASHES ? COUNT / HASHES : 0);
    }
    hash_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_gives_every_number_with_its_hash_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
