/* The ELF reader, on files of both widths, whole and damaged. */
#include "tests/support/test.h"

#include "base/array.h"
#include "host/collect/symbols/elf.h"

static const struct {
    const char *architecture, *abi, *placement;
    uint64_t address;
} targets[] = {
    {"-march=rv32i", "-mabi=ilp32", "-Wl,--defsym=vpmt_region=0x803e7000", 0x803E7000},
    {"-march=rv64i", "-mabi=lp64", "-Wl,--defsym=vpmt_region=0x1234567000", 0x1234567000},
};

static struct mapping link_program(size_t target)
{
    struct mapping file;
    struct error error;
    write_text("a.c", "int vpmt_region_end; void _start(void) {}");
    run_expecting(0, "riscv64-unknown-elf-gcc", "-nostdlib", "-Wl,-n", targets[target].architecture,
                  targets[target].abi, targets[target].placement, "a.c", "-o", "a.elf");
    assert_ok(file_map("a.elf", &file, &error));
    return file;
}

TEST(the_symbol_is_found_unless_the_file_is_stripped)
{
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        struct mapping file = link_program(target);
        struct error error;
        uint64_t address;
        assert_ok(elf_find_region(&file, "a.elf", &address, &error));
        assert_int_equal(address, targets[target].address);
        file_unmap(&file);
        run_expecting(0, "riscv64-unknown-elf-strip", "a.elf");
        assert_ok(file_map("a.elf", &file, &error));
        assert_false(elf_find_region(&file, "a.elf", &address, &error));
        assert_contains(error.text, "has no symbol vpmt_region");
        file_unmap(&file);
    }
}

/* The copies are of exact size, so the sanitizers see any read past the end. */
TEST(a_cut_file_gives_the_right_address_or_none_and_one_wrong_byte_seldom_matters)
{
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        struct mapping file = link_program(target);
        size_t right = 0;
        for (size_t at = 1; at < file.size; at++) {
            struct error error;
            uint64_t address;
            uint8_t *cut = malloc(at), *whole = malloc(file.size);
            assert_non_null(cut);
            assert_non_null(whole);
            memcpy(cut, file.data, at);
            memcpy(whole, file.data, file.size);
            whole[at] = 0xFF;
            if (elf_find_region(&(struct mapping){cut, at}, "cut", &address, &error))
                assert_int_equal(address, targets[target].address);
            right += elf_find_region(&(struct mapping){whole, file.size}, "a", &address, &error) &&
                     address == targets[target].address;
            free(cut);
            free(whole);
        }
        assert_in_range(right, file.size - 100, file.size - 20);
        file_unmap(&file);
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
