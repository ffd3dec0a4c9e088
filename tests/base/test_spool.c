#include "tests/support/test.h"

#include "base/spool.h"

#include <sys/stat.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)
#define TOO_LARGE_FOR_MEMORY (33 * MEGABYTE)

static char *bytes_of(const struct spool *spool)
{
    return spool->data;
}

TEST(it_keeps_its_bytes_as_it_grows_into_a_file_with_no_name)
{
    struct spool spool = {0};
    struct error error;
    assert_int_equal(mkdir("spare", 0700), 0);
    setenv("TMPDIR", "spare", 1);
    const size_t sizes[] = {10, 3 * MEGABYTE, TOO_LARGE_FOR_MEMORY, TOO_LARGE_FOR_MEMORY + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_ok(spool_grow(&spool, sizes[i], &error));
        assert_true(spool.size >= sizes[i]);
        assert_int_equal(spool.file != 0, sizes[i] >= TOO_LARGE_FOR_MEMORY);
        assert_int_equal(bytes_of(&spool)[sizes[i] - 1], 0);
        bytes_of(&spool)[sizes[i] - 1] = (char)('a' + i);
        spool_set_aside(&spool);
        for (size_t j = 0; j <= i; j++)
            assert_int_equal(bytes_of(&spool)[sizes[j] - 1], 'a' + j);
    }
    assert_int_equal(rmdir("spare"), 0);
    const int file = spool.file - 1;
    spool_free(&spool);
    assert_null(spool.data);
    assert_int_equal(close(file), -1);
}

TEST(a_missing_folder_matters_only_once_it_needs_a_file_and_loses_nothing)
{
    struct spool spool = {0};
    struct error error;
    setenv("TMPDIR", "no such folder", 1);
    assert_ok(spool_grow(&spool, MEGABYTE, &error));
    bytes_of(&spool)[7] = 'x';
    assert_false(spool_grow(&spool, TOO_LARGE_FOR_MEMORY, &error));
    assert_contains(error.text, "no such folder");
    assert_contains(error.text, "TMPDIR");
    assert_int_equal(bytes_of(&spool)[7], 'x');
    spool_free(&spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_bytes_as_it_grows_into_a_file_with_no_name),
        cmocka_unit_test(a_missing_folder_matters_only_once_it_needs_a_file_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
