/* Addresses into lines, for programs from real compilers. Each label marks the code of its line. */
#include "tests/support/test.h"

#include "host/collect/symbols/demangle.h"
#include "host/collect/symbols/elf.h"
#include "host/collect/symbols/resolver.h"

#define LABEL(name) "__asm__ volatile(\".globl " name "\\n" name ": nop\");"
#define ARM "arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m3", "-nostdlib", "-g", "-O2"

static const char program[] =
    "static inline __attribute__((always_inline)) void helper(void) {\n"
    "#line 70 \"/usr/include/library.h\"\n" LABEL("in_header") "}\n"
                                                               "#line 4 \"app.c\"\n"
                                                               "void _start(void) {\n" LABEL(
                                                                   "in_start") "\n"
                                                                               "  helper();\n"
                                                                               "}\n";

static uint32_t address_of_label(const char *path, const char *label)
{
    struct elf_file file;
    struct error error;
    GElf_Sym symbol;
    assert_ok(elf_file_open(&file, path, &error));
    assert_true(elf_file_find_symbol(&file, label, &symbol));
    elf_file_close(&file);
    return (uint32_t)symbol.st_value;
}

/* It lasts until the next call. */
static const char *place_of_label(const char *path, const char *label)
{
    static char text[64];
    const uint32_t address = address_of_label(path, label);
    struct resolver resolver = {0};
    strncpy(text, resolver_find(&resolver, path, address).text, sizeof text - 1);
    assert_string_equal(resolver_find(&resolver, path, address).text, text);
    resolver_free(&resolver);
    return text;
}

static void assert_has_lines(const char *path)
{
    assert_string_equal(place_of_label(path, "in_start"), "app.c:5");
    assert_string_equal(place_of_label(path, "in_header"), "app.c:6");
}

TEST(code_from_a_system_header_has_its_callers_line)
{
    write_text("app.c", program);
    run_expecting(0, ARM, "app.c", "-o", "arm.elf");
    assert_has_lines("arm.elf");
    run_expecting(0, "riscv64-unknown-elf-gcc", "-march=rv32i", "-mabi=ilp32", "-nostdlib",
                  "-gdwarf-4", "-Wl,-Ttext=0x80000000", "app.c", "-o", "riscv.elf");
    assert_has_lines("riscv.elf");
    run_expecting(0, "cc", "-shared", "-nostdlib", "-g", "-gz", "app.c", "-o", "host.so");
    assert_has_lines("host.so");
}

TEST(a_cpp_function_has_its_class_and_namespace_and_each_address_is_resolved_once)
{
    write_text("app.cpp", "namespace io { struct Port { void put(); }; }\n"
                          "void io::Port::put() { " LABEL("in_put") "}\n");
    run_expecting(0, "clang", "-shared", "-nostdlib", "-g", "app.cpp", "-o", "cpp.so");
    struct elf_file file;
    struct error error;
    GElf_Sym symbol;
    assert_ok(elf_file_open(&file, "cpp.so", &error));
    assert_true(elf_file_find_symbol(&file, "in_put", &symbol));
    elf_file_close(&file);
    struct resolver resolver = {0};
    for (int i = 0; i < 65536; i++) {
        const struct source_frames found =
            resolver_find_frames(&resolver, "cpp.so", (uint32_t)symbol.st_value);
        assert_int_equal(found.count, 1);
        assert_string_equal(found.items->frame.function, "io::Port::put");
    }
    assert_int_equal(resolver.frames.count, 1);
    resolver_free(&resolver);
}

TEST(a_system_header_is_known_by_any_path)
{
    write_text("app.c", "static inline __attribute__((always_inline)) void helper(void) {\n"
                        "#line 70 \"/usr/lib/../include/stdio.h\"\n" LABEL(
                            "in_header") "}\n"
                                         "#line 4 \"app.c\"\nvoid _start(void) { helper(); }\n");
    run_expecting(0, ARM, "app.c", "-o", "arm.elf");
    assert_string_equal(place_of_label("arm.elf", "in_header"), "app.c:4");
}

TEST(a_table_of_address_ranges_is_not_needed_and_lines_may_be_in_a_file_of_their_own)
{
    write_text("app.c", program);
    run_expecting(0, "cc", "-shared", "-nostdlib", "-g", "app.c", "-o", "host.so");
    run_expecting(0, "objcopy", "--remove-section=.debug_aranges", "host.so");
    assert_has_lines("host.so");
    run_expecting(0, "cc", "-shared", "-nostdlib", "-g", "-gsplit-dwarf", "app.c", "-o",
                  "split.so");
    assert_string_equal(place_of_label("split.so", "in_start"), "app.c:5");
    run_expecting(0, "objcopy", "--only-keep-debug", "host.so", "host.debug");
    run_expecting(0, "objcopy", "--strip-debug", "host.so");
    assert_string_equal(place_of_label("host.so", "in_start"), "");
    run_expecting(0, "objcopy", "--add-gnu-debuglink=host.debug", "host.so");
    assert_has_lines("host.so");
}

/* The linker leaves a discarded function's records at address 0, which the real code lies over. */
TEST(discarded_code_never_lends_its_lines)
{
    struct buffer unused = {0};
    buffer_add_text(&unused, "void unused(volatile int *p) {\n");
    for (int i = 0; i < 200; i++)
        buffer_add_text(&unused, "*p = 1;\n");
    buffer_add_text(&unused, "}\n");
    write_text("app.c", program);
    write_text("unused.c", buffer_text(&unused));
    buffer_add_text(&unused, "void kept(void) {}\n");
    write_text("other.c", buffer_text(&unused));
    buffer_free(&unused);
    run_expecting(0, ARM, "-ffunction-sections", "-Wl,--gc-sections,-Ttext=0x40,-u,kept", "other.c",
                  "app.c", "-o", "apart.elf");
    assert_has_lines("apart.elf");
    run_expecting(0, ARM, "-ffunction-sections", "-Wl,--gc-sections,-Ttext=0x40", "-include",
                  "unused.c", "app.c", "-o", "together.elf");
    assert_string_equal(place_of_label("together.elf", "in_start"), "");
}

/* libdw reads zstd only from version 0.189 on, and only if it was built to. */
TEST(compressed_lines_are_read_or_warned_of)
{
    struct buffer said = {0};
    struct resolver resolver = {.warnings = &(struct warnings){keep_warning, &said}};
    write_text("app.c", program);
    run_expecting(0, "cc", "-shared", "-nostdlib", "-g", "-include", "stdio.h",
                  "-fno-eliminate-unused-debug-types", "-Wl,--compress-debug-sections=zstd",
                  "app.c", "-o", "zstd.so");
    resolver_find(&resolver, "zstd.so", 1);
    assert_int_equal(strstr(buffer_text(&said), "=zlib") != NULL,
                     !*place_of_label("zstd.so", "in_start"));
    resolver_free(&resolver);
    buffer_free(&said);
}

TEST(a_program_that_cannot_be_read_is_warned_of_once)
{
    struct buffer said = {0};
    struct resolver resolver = {.warnings = &(struct warnings){keep_warning, &said}};
    assert_string_equal(resolver_find(&resolver, "absent.elf", 0x100).text, "");
    assert_contains(buffer_text(&said), "no lines are known for absent.elf");
    buffer_clear(&said);
    assert_string_equal(resolver_find(&resolver, "absent.elf", 0x200).text, "");
    assert_int_equal(said.size, 0);
    resolver_free(&resolver);
    buffer_free(&said);
}

TEST(a_stripped_library_names_only_the_functions_that_it_exports)
{
    write_text("lib.c", "void shown(void) { __asm__(\"nop; nop; nop; in_shown: nop\"); }\n"
                        "__attribute__((used)) static void hidden(void)\n"
                        "{ __asm__(\"nop; nop; nop; in_hidden: nop\"); }\n");
    run_expecting(0, "cc", "-shared", "-nostdlib", "-g", "lib.c", "-o", "whole.so");
    run_expecting(0, "objcopy", "--strip-debug", "whole.so", "symbols.so");
    run_expecting(0, "objcopy", "--strip-all", "whole.so", "bare.so");
    run_expecting(0, "objcopy", "--only-keep-debug", "whole.so", "lib.debug");
    run_expecting(0, "objcopy", "--add-gnu-debuglink=lib.debug", "bare.so", "linked.so");
    const uint32_t shown = address_of_label("whole.so", "in_shown"),
                   hidden = address_of_label("whole.so", "in_hidden");
    struct resolver resolver = {0};
    assert_string_equal(resolver_find_frames(&resolver, "symbols.so", hidden).items->frame.function,
                        "hidden");
    assert_string_equal(resolver_find_frames(&resolver, "bare.so", shown).items->frame.function,
                        "shown");
    assert_int_equal(resolver_find_frames(&resolver, "bare.so", hidden).count, 0);
    assert_string_equal(resolver_find(&resolver, "linked.so", hidden).text, "lib.c:3");
    resolver_free(&resolver);
}

TEST(symbols_of_cpp_and_fortran_read_as_in_the_source)
{
    static const char *const names[][2] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZNK2io4Port3getEPFviE.cold", "io::Port::get"},
        {"_Z4evalILi1ELi0EESt4pairIiiEv", "eval<1, 0>"},
        {"_ZN12_GLOBAL__N_14stepIjEEvT_", "(anonymous namespace)::step<unsigned int>"},
        {"_ZN1AclEi", "A::operator()"},
        {"_ZN1AlsIiEEvT_", "A::operator<< <int>"},
        {"_Z4nameB5cxx11v", "name"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_Znonsense", "_Znonsense"},
        {"__solver_MOD_relax", "solver::relax"},
        {"MAIN__", "MAIN"},
        {"dgemm_", "dgemm_"},
        {"work._omp_fn.0", "work"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(demangle(names[i][0]).text, names[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_from_a_system_header_has_its_callers_line),
        cmocka_unit_test(
            a_table_of_address_ranges_is_not_needed_and_lines_may_be_in_a_file_of_their_own),
        cmocka_unit_test(
            a_cpp_function_has_its_class_and_namespace_and_each_address_is_resolved_once),
        cmocka_unit_test(a_system_header_is_known_by_any_path),
        cmocka_unit_test(discarded_code_never_lends_its_lines),
        cmocka_unit_test(compressed_lines_are_read_or_warned_of),
        cmocka_unit_test(a_program_that_cannot_be_read_is_warned_of_once),
        cmocka_unit_test(a_stripped_library_names_only_the_functions_that_it_exports),
        cmocka_unit_test(symbols_of_cpp_and_fortran_read_as_in_the_source),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
