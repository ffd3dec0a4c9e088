/* make install, uninstall, deb and dist, from the build that is already there. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/command.h"
#include "base/text.h"
#include "tests/support/mpi.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#define PREFIX "my apps/it's #1"
#define SHARE PREFIX "/share/"

/* The script's arguments are $1 and so on. $P is the prefix, and $OUT the build's folder. */
#define shell(exit_code, ...) shell_list(exit_code, (const char *[5]){__VA_ARGS__})

static const char *shell_list(int exit_code, const char *const *words)
{
    char *script = string_printf(
        "set -euo pipefail; unset MAKEFLAGS DESTDIR BUILD; P=$PWD/\"" PREFIX "\" OUT=$VPMT_BUILD;"
        "PATH=$P/bin:$PATH; BUILD=$(realpath --relative-to=\"$VPMT_SOURCE\" \"$OUT\");"
        "vpmt_make() { make -s -C \"$VPMT_SOURCE\" -o all BUILD=\"$BUILD\" \"$@\"; }; %s",
        words[0]);
    const char *output =
        run_expecting(exit_code, "bash", "-c", script, "bash", words[1], words[2], words[3]);
    free(script);
    return output;
}

static int set_up(void **state)
{
    if (mpi_scratch_enter(state) != 0)
        return -1;
    shell(0, "mkdir 'my apps'; umask 077; vpmt_make install PREFIX=\"$P\"");
    write_text("app.net", "node a program=app.c\nnode b program=app.c\nlink a.1 b.1\n");
    write_text("app.c", "#include <vpmt/node.h>\nvoid vpmt_main(void)\n"
                        "{ char c; vpmt_work(100); vpmt_in(1, &c, 1); }\n");
    return 0;
}

TEST(the_main_job_runs_on_a_program_of_ones_own)
{
    assert_contains(shell(0, "command -v vpmt-run"), PREFIX "/bin/vpmt-run");
    assert_contains(unwrapped(shell(0, "vpmt-run app.net --events")), "app.c:3");
    assert_contains(shell(0, "vpmt-report run.vpmt --json"), "\"deadlock\"");
    shell(0, "vpmt-view run.vpmt --size 640x480 --screenshot run.png; test -s run.png");
    shell(0, "vpmt-run \"$P/share/vpmt/examples/deadlock/deadlock.net\" -o example.vpmt");
    assert_string_equal(shell(0, "find \"$P\" ! -perm -o=r"), "");
}

TEST(firmware_builds_from_the_installed_sources)
{
    shell(0, "vpmt-net instrument app.net -o app.mon.net;"
             "vpmt-net generate app.mon.net --target cortex-m -o fw; make -C fw -f vpmt.mk");
    assert_contains(shell(0, "cat fw/*.txt"), "#1/share/vpmt/target/");
    assert_contains(run_expecting(2, (SHARE "vpmt/scripts/qemu-mesh")), "usage:");
}

TEST(an_mpi_program_builds_with_pkg_config_and_is_traced)
{
    write_text("job.c", "#include <mpi.h>\n#include <vpmt/node.h>\nint main(void) {\n"
                        "MPI_Init(0, 0); vpmt_phase(\"my phase\"); MPI_Barrier(MPI_COMM_WORLD);\n"
                        "return MPI_Finalize(); }\n");
    shell(0, "export PKG_CONFIG_PATH=$P/lib/pkgconfig; pkg-config --validate vpmt;"
             "pkg-config --exact-version " VPMT_VERSION " vpmt;"
             "pkg-config --cflags --libs vpmt | xargs mpicc job.c -o job;"
             "mpirun -np 2 vpmt-mpi -o logs --reserve 1M ./job; vpmt-collect logs -o job.vpmt");
    assert_contains(shell(0, "vpmt-report job.vpmt --json"), "my phase");
}

/* What Tab offers after those words, of which the last is being typed. */
static const char *completions(const char *line)
{
    return shell(0,
                 "set +eu; read -ra COMP_WORDS <<<\"$1\"; [[ $1 == *' ' ]] && COMP_WORDS+=('');"
                 "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                 "source \"$P/share/bash-completion/completions/$COMP_WORDS\";"
                 "complete -p $COMP_WORDS >/dev/null &&"
                 "_vpmt $COMP_WORDS \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\" &&"
                 "printf '%s ' \"${COMPREPLY[@]}\"",
                 line);
}

static void check_command(const char *command, const char *page)
{
    char text[200];
    snprintf(text, sizeof text, "%.*s " VPMT_VERSION "\n", (int)strcspn(command, " "), command);
    assert_string_equal(shell(0, "$1 --version", command), text);

    char *help = strdup(shell(0, "$1 --help", command));
    assert_non_null(help);
    assert_ptr_equal(strstr(help, "Examples:\n  "), help);
    assert_string_equal(shell(0, "MANWIDTH=80 man --warnings -l \"$1\" >page.txt", page), "");
    const char *manual = read_text("page.txt");
    snprintf(text, sizeof text, "%s -", command);
    const char *offered = completions(text);

    size_t count = 0;
    for (const char *at = help; (at = strstr(at, "\n  ")); at++) {
        if (strlen(at) < 9 || strncmp(at + 7, "--", 2) != 0)
            continue;
        snprintf(text, sizeof text, "%.*s", (int)strcspn(at + 7, " "), at + 7);
        assert_contains(manual, text);
        assert_contains(offered, text);
        count++;
    }
    assert_true(count >= 2);
    free(help);
}

TEST(every_command_has_a_version_examples_a_man_page_and_completion)
{
    glob_t programs;
    char command[100], page[200];
    assert_int_equal(glob(PREFIX "/bin/*", 0, NULL, &programs), 0);
    assert_true(programs.gl_pathc >= 8);
    for (size_t i = 0; i < programs.gl_pathc; i++) {
        const char *name = strrchr(programs.gl_pathv[i], '/') + 1;
        snprintf(page, sizeof page, SHARE "man/man1/%s.1", name);
        check_command(name, page);
    }
    globfree(&programs);

    static const char *const subcommands[] = {"show", "instrument", "generate"};
    assert_string_equal(completions("vpmt-net "), "show instrument generate ");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        snprintf(command, sizeof command, "vpmt-net %s", subcommands[i]);
        snprintf(page, sizeof page, SHARE "man/man1/vpmt-net-%s.1", subcommands[i]);
        check_command(command, page);
    }
    assert_string_equal(completions("vpmt-net generate a --target cor"), "cortex-m cortex-m0 ");
    assert_string_equal(completions("vpmt-view --scr"), "--screenshot ");
}

TEST(the_desktop_opens_traces_with_the_viewer)
{
    assert_string_equal(
        run_expecting(0, "desktop-file-validate", (SHARE "applications/vpmt-view.desktop")), "");
    assert_contains(read_text(SHARE "applications/vpmt-view.desktop"),
                    PREFIX "/bin/vpmt-view\" %f\n");
    assert_contains(read_text(SHARE "mime/globs2"), "application/x-vpmt:*.vpmt");
    assert_contains(read_text(SHARE "applications/mimeinfo.cache"),
                    "application/x-vpmt=vpmt-view.desktop");
    assert_contains(read_text(SHARE "icons/hicolor/scalable/apps/vpmt.svg"), "<svg");
}

TEST(uninstalling_leaves_nothing_even_after_a_second_install)
{
    shell(0, "vpmt_make install PREFIX=\"$P\"; vpmt_make uninstall PREFIX=\"$P\"");
    assert_string_equal(run_expecting(0, "find", "my apps"), "my apps\n");
    assert_contains(shell(2, "vpmt_make uninstall PREFIX=\"$P\""), "has put nothing in");
    assert_contains(shell(2, "vpmt_make install PREFIX=apps"), "give the whole path");
}

TEST(uninstalling_keeps_what_others_put_there)
{
    shell(0, "mkdir -p 'a stage/my opt/'{bin,lib}; touch 'a stage/my opt/bin/vpmt-mine';"
             "vpmt_make install DESTDIR=\"$PWD/a stage\" PREFIX='/my opt/'");
    assert_contains(read_text("a stage/my opt/lib/pkgconfig/vpmt.pc"), "prefix=/my\\ opt\n");
    write_text("a stage/my opt/share/vpmt/examples/run.vpmt", "mine");
    assert_string_equal(
        shell(0, "vpmt_make uninstall DESTDIR=\"$PWD/a stage\" PREFIX='/my opt' >/dev/null;"
                 "cd 'a stage/my opt'; find * | LC_ALL=C sort | xargs"),
        "bin bin/vpmt-mine lib share share/vpmt share/vpmt/examples "
        "share/vpmt/examples/run.vpmt\n");
}

TEST(the_deb_holds_everything_and_names_what_it_needs)
{
    static const char *const files[] = {
        "bin/vpmt-view",
        "include/vpmt/node.h",
        "lib/vpmt/libvpmt-mpi.so",
        "lib/pkgconfig/vpmt.pc",
        "share/vpmt/problems.rules",
        "share/vpmt/target/ports/transputer/vpmtmon.occ",
        "share/vpmt/examples/own-loop/Makefile",
        "share/doc/vpmt/docs/guide/install.md",
        "share/man/man1/vpmt-net-show.1.gz",
        "share/bash-completion/completions/vpmt-run",
        "share/applications/vpmt-view.desktop",
    };
    shell(0, "vpmt_make deb;"
             "cp \"$OUT/vpmt_" VPMT_VERSION "_$(dpkg --print-architecture).deb\" vpmt.deb;"
             "dpkg-deb -R vpmt.deb deb; cd deb; md5sum --quiet -c DEBIAN/md5sums");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        shell(0, "ls -L \"deb/usr/$1\"", files[i]);
    const char *depends = run_expecting(0, "dpkg-deb", "-f", "vpmt.deb", "Depends");
    assert_contains(depends, "libsdl2-ttf");
    assert_contains(depends, "gcc");
    assert_null(strstr(depends, "mpi"));
    assert_contains(shell(0, "deb/usr/bin/vpmt-run app.net -o deb.vpmt"), "app.c:3");
}

TEST(the_tarball_holds_the_source_and_can_pack_itself_without_git)
{
    shell(0, "vpmt_make dist; T=vpmt-" VPMT_VERSION "; tar -xf \"$OUT/$T.tar.gz\";"
             "test ! -e $T/.git; test ! -e $T/build; make -C $T -n all >/dev/null;"
             "make -C $T dist; cmp \"$OUT/$T.tar.gz\" $T/build/$T.tar.gz");
}

TEST(a_word_that_picks_no_test_is_said_to)
{
    assert_contains(shell(2, "vpmt_make check ONLY=nonesuch"), "No test's path holds 'nonesuch'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_main_job_runs_on_a_program_of_ones_own),
        cmocka_unit_test(firmware_builds_from_the_installed_sources),
        cmocka_unit_test(an_mpi_program_builds_with_pkg_config_and_is_traced),
        cmocka_unit_test(every_command_has_a_version_examples_a_man_page_and_completion),
        cmocka_unit_test(the_desktop_opens_traces_with_the_viewer),
        cmocka_unit_test(uninstalling_leaves_nothing_even_after_a_second_install),
        cmocka_unit_test(uninstalling_keeps_what_others_put_there),
        cmocka_unit_test(the_deb_holds_everything_and_names_what_it_needs),
        cmocka_unit_test(the_tarball_holds_the_source_and_can_pack_itself_without_git),
        cmocka_unit_test(a_word_that_picks_no_test_is_said_to),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
