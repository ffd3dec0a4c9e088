/* The ELF reader, on files of both widths, whole and damaged. */
#include "tests/support/test.h"

#include "base/file.h"
#include "host/collect/symbols/elf.h"

#include <stdio.h>

static const struct {
    const char *architecture, *abi, *placement;
    uint64_t address;
} targets[] = {
    {"-march=rv32i", "-mabi=ilp32", "-Wl,--defsym=vpmt_region=0x803e7000", 0x803E7000},
    {"-march=rv64i", "-mabi=lp64", "-Wl,--defsym=vpmt_region=0x1234567000", 0x1234567000},
};

static void link_program(size_t target)
{
    write_text("a.c", "int vpmt_region_end; void _start(void) {}");
    run_expecting(0, "riscv64-unknown-elf-gcc", "-nostdlib", "-Wl,-n", targets[target].architecture,
                  targets[target].abi, targets[target].placement, "a.c", "-o", "a.elf");
}

static bool find_region(const char *path, uint64_t *address, struct error *error)
{
    struct elf_file file;
    const bool ok =
        elf_file_open(&file, path, error) && elf_file_find_region(&file, address, error);
    elf_file_close(&file);
    return ok;
}

static bool find_region_in(const void *bytes, size_t size, uint64_t *address)
{
    FILE *file = fopen("damaged.elf", "w");
    assert_non_null(file);
    fwrite(bytes, 1, size, file);
    fclose(file);
    return find_region("damaged.elf", address, &(struct error){0});
}

TEST(the_symbol_is_found_unless_the_file_is_stripped)
{
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        struct error error;
        uint64_t address;
        link_program(target);
        assert_ok(find_region("a.elf", &address, &error));
        assert_int_equal(address, targets[target].address);
        run_expecting(0, "riscv64-unknown-elf-strip", "a.elf");
        assert_false(find_region("a.elf", &address, &error));
        assert_contains(error.text, "has no symbol vpmt_region");
    }
}

TEST(a_cut_file_gives_the_right_address_or_none_and_one_wrong_byte_seldom_matters)
{
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        struct buffer file = {0};
        struct error error;
        link_program(target);
        assert_ok(file_read("a.elf", SIZE_MAX, &file, &error));
        size_t right = 0;
        for (size_t at = 1; at < file.size; at++) {
            uint64_t address;
            if (find_region_in(file.data, at, &address))
                assert_int_equal(address, targets[target].address);
            const char sound = file.data[at];
            file.data[at] = (char)0xFF;
            right += find_region_in(file.data, file.size, &address) &&
                     address == targets[target].address;
            file.data[at] = sound;
        }
        assert_in_range(right, file.size - 100, file.size - 20);
        buffer_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_symbol_is_found_unless_the_file_is_stripped),
        cmocka_unit_test(
            a_cut_file_gives_the_right_address_or_none_and_one_wrong_byte_seldom_matters),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
