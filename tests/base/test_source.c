#include "tests/support/test.h"

#include "base/any_case.h"
#include "base/output.h"
#include "base/source.h"
#include "base/text.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static struct source saved_as(const char *bytes, size_t size)
{
    struct source source;
    struct error error;
    assert_ok(output_write_file("typed", bytes, size, &error));
    assert_ok(source_read(&source, "typed", 1 << 20, &error));
    return source;
}

static void assert_reads(const char *bytes, size_t size, const char *text)
{
    struct source source = saved_as(bytes, size);
    assert_string_equal(source.text, text);
    source_free(&source);
}

static void assert_refused(const char *bytes, size_t size, const char *words)
{
    struct source source;
    struct error error;
    assert_ok(output_write_file("typed", bytes, size, &error));
    assert_false(source_read(&source, "typed", 1 << 20, &error) &&
                 source_check(&source, source.text, source.size, &error));
    assert_contains(error.text, words);
    source_free(&source);
}

TEST(every_way_of_saving_gives_the_same_text)
{
    assert_reads(BYTES("\xEF\xBB\xBFz é\r\n"), "z é\n");
    assert_reads(BYTES("z é\r"), "z é\n");
    assert_reads(BYTES("\xFF\xFEz\0 \0\xE9\0\r\0\n\0"), "z é\n");
    assert_reads(BYTES("\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0"), "é\n");
    assert_reads(BYTES("\0\0\xFE\xFF\0\0\0\xE9\0\0\0\n"), "é\n");
    assert_reads(BYTES("\xFF\xFEz\0\x1A"), "z");
    assert_reads(BYTES("\xFE\xFF\xD8\x3D\xDE\x00"), "\U0001F600");
    assert_reads(BYTES("z\u00A0é\n\x1Ajunk"), "z é\n");
    assert_reads(BYTES("z\n\0\0\0"), "z\n");
}

TEST(no_encoding_is_guessed)
{
    assert_reads(BYTES("z \xE9\r"), "z \xE9\n");
    assert_refused(BYTES("\né \xE9\r"), "typed:2:3: error: this is not UTF-8; save the file as");
    assert_refused(BYTES("\x93z\x94"), "iconv -f CP1252 -t UTF-8");
    assert_refused(BYTES("z\0 \0\xE9\0\n\0"), "UTF-16 with no byte order mark");
    assert_refused(BYTES("\0z\0 \0\xE9\0\n"), "iconv -f UTF-16");
    assert_refused(BYTES("\xFF\xFEz\0\0\xD8z\0"), "typed:1:2: error: this is not UTF-16LE");
    assert_refused(BYTES("\xFE\xFF\0z\1"), "typed:1:2: error: this is not UTF-16BE");
}

TEST(what_follows_ctrl_z_is_ignored)
{
    assert_reads(BYTES("z\n\x1Aj\0u\0n\0k\0"), "z\n");
    assert_reads(BYTES("z \n\0\0\x1A\0j\0u\0n\0k"), "z \n");
    assert_reads(BYTES("\xFF\xFEz\0\n\0\x1A\0\0j\0u\0n\0k"), "z\n");
    assert_reads(BYTES("\xFF\xFE#\0\x2A\x59\x1A\xFFz\0\n\0"),
                 "#太:z\n"); /* half a character is none */
}

TEST(word_processors_are_undone_except_within_quotes)
{
    assert_reads(BYTES("ｎ＝\u22121\u3000\u201Ca\u2019s\u201D"), "n=-1 \"a\u2019s\"");

    assert_reads(BYTES("\"\\\"\u3000\u201C\"\u3000"), "\"\\\"\u3000\u201C\" ");
}

TEST(a_binary_file_is_refused)
{
    assert_refused(BYTES("ELF\0\0\0\0\0xyz"), "not text");
    assert_refused(BYTES("\x89VPMT\r\n\x1A\1\0\0\0"), "not text");
}

TEST(the_caret_stays_under_wide_characters_and_tabs)
{
    struct source source = saved_as(BYTES("one\r\n\t親機 x\r\n"));
    struct error error;
    source_error(&source, strchr(source.text, 'x'), &error, "bad");
    assert_string_equal(error.text, "typed:2:5: error: bad\n  \t親機 x\n  \t     ^");
    source_free(&source);
}

static void assert_edited(const char *bytes, size_t size, const char *result, size_t result_size)
{
    struct source source = saved_as(bytes, size);
    struct source_editor editor = {.source = &source};
    const char *x = strchr(source.text, 'x');
    source_replace(&editor, x, x + 1, "é\n");
    assert_true(source_finish(&editor, false));
    assert_int_equal(editor.copy.size, result_size);
    assert_memory_equal(editor.copy.data, result, result_size);
    buffer_free(&editor.copy);
    source_free(&source);
}

TEST(edits_keep_the_encoding_and_the_line_ends)
{
    assert_edited(BYTES("\xA0x\r\x1A"), BYTES("\xA0é\r\r\x1A"));
    assert_edited(BYTES("\0\0\xFE\xFF\0\0\0x"), BYTES("\0\0\xFE\xFF\0\0\0\xE9\0\0\0\n"));
    assert_edited(BYTES("\xFF\xFEx\0\x1A"), BYTES("\xFF\xFE\xE9\0\n\0\x1A"));
    assert_edited(BYTES("\xFF\xFEx\0\r\0\n\0"), BYTES("\xFF\xFE\xE9\0\r\0\n\0\r\0\n\0"));
    assert_edited(BYTES("x\x1A\xA0"), BYTES("é\n\x1A\xA0"));
    assert_edited(BYTES("\uFEFF\u3000x"), BYTES("\uFEFF\u3000é\n"));
}

TEST(names_and_paths_match_in_any_case)
{
    assert_true(any_case_equal("NŒUD_É_Ж", "nœud_é_ж"));
    assert_false(any_case_equal("é", "è"));
    run_expecting(0, "mkdir", "Src");
    write_text("Src/main.c", "");
    char *found = any_case_path("SRC\\MAIN.C");
    assert_string_equal(found, "Src/main.c");
    free(found);
    assert_null(any_case_path("src/other.c"));
}

TEST(names_match_in_any_script_and_normal_form)
{
    assert_true(any_case_equal("CAF\u00C9", "cafe\u0301"));
    assert_true(any_case_equal("ΟΔΟΣ_STRASSE_VIỆT", "οδος_straße_việt"));
    assert_true(any_case_equal("A\xE9", "a\xE9"));
    assert_false(any_case_equal("a\xE9", "a\xE8"));
    assert_true(any_case_matches("\u30AB\u3099*", "\u30AC[1]"));
    assert_true(any_case_matches("caf?", "cafe\u0301"));
    assert_false(any_case_matches("cafe*", "cafe\u0301"));
    assert_false(any_form_equal("\u00C9", "e\u0301"));

    struct names names = {0};
    struct any_case_index index = {0};
    names_add(&names, "\u00C9");
    names_add(&names, "\u00E9");
    names_add(&names, "u\u0308");
    assert_int_equal(any_case_find(&index, &names, "e\u0301"), 2);
    assert_int_equal(any_form_find(&names, "\u00FC"), 3);
    assert_int_equal(any_case_find(&index, &names, "\u00DC"), 3);
    any_case_free(&index);
    names_free(&names);
}

TEST(widths_are_those_of_what_is_printed)
{
    assert_int_equal(text_width("親e\u0301\u0E01\u0E34\u231A", SIZE_MAX), 6);
    assert_int_equal(text_width("\033\xFF\u202E", SIZE_MAX), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_text),
        cmocka_unit_test(no_encoding_is_guessed),
        cmocka_unit_test(what_follows_ctrl_z_is_ignored),
        cmocka_unit_test(word_processors_are_undone_except_within_quotes),
        cmocka_unit_test(a_binary_file_is_refused),
        cmocka_unit_test(the_caret_stays_under_wide_characters_and_tabs),
        cmocka_unit_test(edits_keep_the_encoding_and_the_line_ends),
        cmocka_unit_test(names_and_paths_match_in_any_case),
        cmocka_unit_test(names_match_in_any_script_and_normal_form),
        cmocka_unit_test(widths_are_those_of_what_is_printed),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
