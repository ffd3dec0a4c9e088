/* Files that change while they are read. */
#include "tests/support/test.h"

#include "base/command.h"
#include "base/file.h"
#include "base/output.h"
#include "base/process.h"

#include <fcntl.h>
#include <unistd.h>

static struct error error;

/* The file's time is put back, so that the next write shows however coarse the clock is. */
static struct mapping open_with(bool (*take)(const char *, struct mapping *, struct error *))
{
    struct mapping mapping;
    write_text("input", "first");
    run_expecting(0, "touch", "-d", "yesterday", "input");
    assert_ok(take("input", &mapping, &error));
    return mapping;
}

static void overwrite(void)
{
    const int file = open("input", O_WRONLY);
    assert_int_equal(write(file, "other", 5), 5);
    close(file);
}

TEST(a_loaded_file_keeps_its_bytes)
{
    struct mapping mapping = open_with(file_load);
    overwrite();
    assert_int_equal(truncate("input", 0), 0);
    assert_memory_equal(mapping.data, "first", 5);
    assert_ok(mapping_check_all(&error));
    file_unmap(&mapping);
}

TEST(no_output_is_made_from_a_mapping_that_was_overwritten)
{
    struct mapping mapping = open_with(file_map);
    assert_ok(output_write_file("output", "old", 3, &error));
    overwrite();
    assert_false(output_write_file("output", mapping.data, mapping.size, &error));
    assert_contains(error.text, "input changed while it was being read");
    assert_string_equal(read_text("output"), "old");
    file_unmap(&mapping);
    assert_ok(mapping_check_all(&error));
}

TEST(a_file_that_is_replaced_under_its_name_has_not_changed)
{
    struct mapping mapping = open_with(file_map);
    assert_ok(output_write_file("input", "longer than before", 18, &error));
    assert_ok(mapping_check(&mapping, &error));
    assert_memory_equal(mapping.data, "first", 5);
    file_unmap(&mapping);
}

TEST(a_live_log_may_be_written_but_not_cut)
{
    struct mapping mapping = open_with(file_map);
    mapping_allow_writes(&mapping);
    overwrite();
    assert_ok(mapping_check(&mapping, &error));
    assert_int_equal(truncate("input", 2), 0);
    assert_false(mapping_check(&mapping, &error));
    file_unmap(&mapping);
}

TEST(a_lost_page_reads_as_zeros_and_is_remembered)
{
    struct mapping mapping = open_with(file_map);
    mapping_catch_losses(NULL);
    assert_int_equal(truncate("input", 0), 0);
    assert_int_equal(unlink("input"), 0);
    assert_int_equal(mapping.data[0], 0);
    assert_false(mapping_check(&mapping, &error));
    file_unmap(&mapping);
}

TEST(a_command_that_meets_a_lost_page_ends_with_a_sentence)
{
    struct mapping mapping = open_with(file_map);
    assert_int_equal(truncate("input", 0), 0);
    const pid_t child = fork();
    if (child == 0) {
        int exit_code;
        dup2(creat("said", 0600), STDERR_FILENO);
        command_parse(&(struct command){.name = "vpmt-x"}, 1, (char *[]){"vpmt-x", NULL},
                      &(struct operands){0}, &exit_code);
        _exit(mapping.data[0]);
    }
    assert_int_equal(process_wait(child), EXIT_FAILURE);
    assert_contains(read_text("said"), "vpmt-x: error: input changed while it was being read");
    file_unmap(&mapping);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_file_keeps_its_bytes),
        cmocka_unit_test(no_output_is_made_from_a_mapping_that_was_overwritten),
        cmocka_unit_test(a_file_that_is_replaced_under_its_name_has_not_changed),
        cmocka_unit_test(a_live_log_may_be_written_but_not_cut),
        cmocka_unit_test(a_lost_page_reads_as_zeros_and_is_remembered),
        cmocka_unit_test(a_command_that_meets_a_lost_page_ends_with_a_sentence),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
