/* The iserver's replies, and what it keeps a guest from reaching. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/random.h"
#include "base/units.h"
#include "sim/transputer/host/iserver.h"
#include "sim/transputer/host/packet.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define WORDS(...)                                                                                 \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))                   \
    }

enum { BINARY = 1, TEXT, INPUT = 1, OUTPUT, APPEND, UPDATE, NEW_UPDATE, APPEND_UPDATE };

static struct iserver *server;
static struct buffer said, reply;
static struct packet fields; /* of the last reply */
static enum iserver_state server_state;
static int64_t now_ns;
static struct error error;

static void start(struct iserver_options options)
{
    static const struct warnings warnings = {keep_warning, &said};
    iserver_free(server);
    buffer_clear(&said);
    options.warnings = &warnings;
    options.boot_path = "bin/app.btl";
    assert_ok(server = iserver_create(&options, &error));
}

static void start_in_box(void)
{
    run_expecting(0, "sh", "-c", "rm -rf box* && mkdir -p box/Sub box/lib box2");
    start((struct iserver_options){.folders = WORDS("box"), .read_folders = WORDS("box/lib")});
}

static uint32_t send_bytes(const void *request, size_t size)
{
    server_state = iserver_answer(server, request, size, now_ns, &reply);
    fields = (struct packet){.bytes = (const uint8_t *)reply.data, .size = reply.size};
    assert_int_equal(packet_take(&fields, 2), reply.size - 2);
    assert_true(reply.size >= 8 && reply.size % 2 == 0);
    return packet_take(&fields, 1);
}

/* In `layout`, a digit is a number of that many bytes, and s is a slice. Gives the result. */
static uint32_t ask(int tag, const char *layout, ...)
{
    static struct buffer request;
    buffer_clear(&request);
    packet_add(&request, tag, 1);
    va_list values;
    va_start(values, layout);
    for (; *layout; layout++) {
        const char *text = *layout == 's' ? va_arg(values, const char *) : NULL;
        if (text)
            packet_add_slice(&request, text, strlen(text));
        else
            packet_add(&request, va_arg(values, int), *layout - '0');
    }
    va_end(values);
    return send_bytes(request.data, request.size);
}

static uint32_t number(uint32_t result, size_t size)
{
    assert_int_equal(result, SP_OK);
    return packet_take(&fields, size);
}

static const char *slice(uint32_t result)
{
    static struct packet_name name;
    assert_int_equal(result, SP_OK);
    name = packet_take_name(&fields);
    return name.text;
}

static uint32_t open_file(const char *name, int type, int mode)
{
    return number(ask(SP_OPEN, "s11", name, type, mode), 4);
}

static const char *whole_file(const char *name, int type)
{
    return slice(ask(SP_READ, "42", open_file(name, type, INPUT), 500));
}

static size_t count_warnings(void)
{
    size_t count = 0;
    for (const char *at = buffer_text(&said); (at = strstr(at, "the program")); at++)
        count++;
    return count;
}

TEST(replies_have_the_bytes_of_the_protocol)
{
    start((struct iserver_options){.variables = WORDS("A=xyzw")});
    send_bytes("\x20\1\0A\0\0", 6);
    assert_memory_equal(reply.data, "\x08\0\0\4\0xyzw\0", 10);
    send_bytes("\x2A\0\0\0\0\0", 6);
    assert_memory_equal(reply.data, "\6\0\0\x0E\6\4\2\0", 8);
    assert_int_equal(ask(50, "4", 0), SP_NOT_IMPLEMENTED);
    assert_int_equal(send_bytes("", 0), SP_NOT_IMPLEMENTED);
    assert_int_equal(ask(SP_CORE, "42", 0, 4), SP_FAILED);
}

TEST(a_file_is_written_read_and_sought)
{
    start_in_box();
    const uint32_t id = open_file("box/a", BINARY, NEW_UPDATE);
    assert_int_equal(number(ask(SP_WRITE, "4s", id, "one "), 2), 4);
    assert_int_equal(ask(SP_PUTS, "4s", id, "two"), SP_OK);
    assert_int_equal(number(ask(SP_PUTBLOCK, "4s", id, "three"), 2), 5);
    assert_int_equal(ask(SP_FLUSH, "4", id), SP_OK);
    assert_string_equal(read_text("box/a"), "one two\nthree");
    assert_int_equal(ask(SP_SEEK, "444", id, 0, 1), SP_OK);
    assert_string_equal(slice(ask(SP_GETS, "42", id, 3)), "one");
    assert_string_equal(slice(ask(SP_GETS, "42", id, 99)), " two");
    assert_int_equal(number(ask(SP_TELL, "4", id), 4), 8);
    assert_int_equal(ask(SP_WRITE, "4s", id, "T"), SP_OK);
    assert_int_equal(ask(SP_SEEK, "444", id, -1, 2), SP_OK);
    assert_int_equal(ask(SP_EOF, "4", id), SP_FAILED);
    assert_string_equal(slice(ask(SP_GETBLOCK, "42", id, 99)), "Three");
    assert_int_equal(ask(SP_EOF, "4", id), SP_OK);
    assert_int_equal(number(ask(SP_READ, "42", id, 9), 2), 0);
    assert_int_equal(ask(SP_GETBLOCK, "42", id, 9), SP_FAILED);
    assert_int_equal(ask(SP_GETS, "42", id, 9), SP_FAILED);
    assert_int_equal(ask(SP_SEEK, "444", id, -2, 3), SP_OK);
    assert_string_equal(slice(ask(SP_READ, "42", id, 9)), "ee");
    assert_int_equal(ask(SP_SEEK, "444", id, 0, 4), SP_FAILED);
    assert_int_equal(ask(SP_FERROR, "4", id), SP_FAILED);
    assert_int_equal(ask(SP_CLOSE, "4", id), SP_OK);
    assert_int_equal(ask(SP_CLOSE, "4", id), SP_FAILED);
}

TEST(each_mode_keeps_or_drops_what_was_there)
{
    static const char *const after[] = {"old", "N", "oldN", "Nld", "N", "oldN"};
    for (int mode = INPUT; mode <= APPEND_UPDATE; mode++) {
        start_in_box();
        write_text("box/a", "old");
        const uint32_t id = open_file("box/a", TEXT, mode);
        assert_int_equal(number(ask(SP_WRITE, "4s", id, "N"), 2), mode != INPUT);
        assert_int_equal(ask(SP_FERROR, "4", id), mode == INPUT ? SP_OK : SP_FAILED);
        assert_int_equal(ask(SP_OPEN, "s11", "box/new", TEXT, mode),
                         mode == INPUT || mode == UPDATE ? SP_FAILED : SP_OK);
        start((struct iserver_options){0}); /* which closes the file */
        assert_string_equal(read_text("box/a"), after[mode - 1]);
    }
}

TEST(dos_text_and_names_are_understood)
{
    start_in_box();
    write_text("box/Sub/Prog.occ", "\xEF\xBB\xBFone\r\ntwo\r\n\x1A");
    assert_string_equal(whole_file("BOX\\SUB\\PROG.OCC", TEXT), "one\ntwo\n");
    assert_string_equal(whole_file("box/sub/prog.occ", BINARY), read_text("box/Sub/Prog.occ"));
    write_text("box/data", "\r\n\x1Amore");
    assert_string_equal(whole_file("box/data", TEXT), "\r\n\x1Amore");
    open_file("BOX\\SUB\\New.tco", BINARY, OUTPUT);
    assert_int_equal(ask(SP_RENAME, "ss", "box\\sub\\NEW.TCO", "BOX\\SUB\\b.tco"), SP_OK);
    assert_int_equal(ask(SP_REMOVE, "s", "box/SUB/prog.OCC"), SP_OK);
    assert_string_equal(run_expecting(0, "ls", "box/Sub"), "b.tco\n");
    assert_int_equal(count_warnings(), 0);
}

TEST(no_name_leads_out_of_the_folders)
{
    start_in_box();
    write_text("box2/mine", "mine");
    write_text("box/a", "a");
    run_expecting(0, "sh", "-c",
                  "cd box && ln -s ../box2/mine link && ln -s ../box2 door && "
                  "ln -s ../box2/new dangling && ln -s a near && mkfifo pipe");
    char *absolute = realpath("box2/mine", NULL);
    const char *const names[] = {"box2/mine",     "box/../box2/mine", "BOX\\..\\BOX2\\MINE",
                                 "box/door/mine", "box/door/new",     absolute,
                                 "box/dangling",  "box/pipe",         "box/..",
                                 "box/Sub",       "box/link"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (int mode = INPUT; mode <= APPEND_UPDATE; mode++)
            assert_int_equal(ask(SP_OPEN, "s11", names[i], BINARY, mode), SP_FAILED);
        if (strcmp(names[i], "box/link") == 0)
            break;
        assert_int_equal(ask(SP_REMOVE, "s", names[i]), SP_FAILED);
        assert_int_equal(ask(SP_RENAME, "ss", names[i], "box/b"), SP_FAILED);
        assert_int_equal(ask(SP_RENAME, "ss", "box/a", names[i]), SP_FAILED);
    }
    free(absolute);
    assert_int_equal(ask(SP_REMOVE, "s", "box/link"), SP_OK); /* the link, not its file */
    assert_string_equal(whole_file("box/near", BINARY), "a");
    assert_string_equal(run_expecting(0, "ls", "box2"), "mine\n");
    assert_string_equal(read_text("box2/mine"), "mine");
    assert_contains(said.data, "may not read box2/mine; --read-folder '/");
    assert_contains(said.data, "may not change box/door/new; --folder '/");
    assert_int_equal(count_warnings(), 2);
}

TEST(a_read_folder_cannot_be_changed)
{
    start_in_box();
    write_text("box/lib/a", "a");
    assert_string_equal(whole_file("box/lib/a", BINARY), "a");
    assert_int_equal(ask(SP_OPEN, "s11", "absent", BINARY, INPUT), SP_FAILED);
    assert_int_equal(count_warnings(), 0);
    for (int mode = OUTPUT; mode <= APPEND_UPDATE; mode++)
        assert_int_equal(ask(SP_OPEN, "s11", "box/lib/a", BINARY, mode), SP_FAILED);
    assert_int_equal(ask(SP_REMOVE, "s", "box/lib/a"), SP_FAILED);
    assert_int_equal(ask(SP_RENAME, "ss", "box/lib/a", "box/a"), SP_FAILED);
    assert_string_equal(read_text("box/lib/a"), "a");
    assert_int_equal(ask(SP_OPEN, "s11", "here", BINARY, OUTPUT), SP_FAILED);
    assert_contains(said.data, "may not change here; --folder . allows it");
    assert_null(iserver_create(&(struct iserver_options){.folders = WORDS("absent")}, &error));
    assert_contains(error.text, "absent is not a folder");
}

TEST(only_named_variables_are_seen_and_no_command_runs)
{
    setenv("SHOWN", "yes", 1);
    setenv("HIDDEN", "no", 1);
    setenv("IBOARDSIZE", "#1", 1);
    const struct iserver_words variables = WORDS("SHOWN", "A=1", "A=b=c", "HIDDEN2=x");
    start((struct iserver_options){.variables = variables, .board_bytes = 2 << 20});
    assert_string_equal(slice(ask(SP_GETENV, "s", "SHOWN")), "yes");
    assert_string_equal(slice(ask(SP_GETENV, "s", "A")), "b=c");
    assert_string_equal(slice(ask(SP_GETENV, "s", "IBOARDSIZE")), "#200000");
    for (int i = 0; i < 2; i++) {
        assert_int_equal(ask(SP_GETENV, "s", "HIDDEN"), SP_FAILED);
        assert_int_equal(ask(SP_GETENV, "s", "NEVER_SET"), SP_FAILED);
        assert_int_equal(ask(SP_SYSTEM, "s", "touch ran"), SP_FAILED);
    }
    assert_int_equal(access("ran", F_OK), -1);
    assert_contains(said.data, "--env HIDDEN allows it");
    assert_int_equal(count_warnings(), 2);
    start((struct iserver_options){.variables = WORDS("IBOARDSIZE")});
    assert_string_equal(slice(ask(SP_GETENV, "s", "IBOARDSIZE")), "#1");
}

TEST(the_command_line_the_time_and_the_exit)
{
    setenv("SOURCE_DATE_EPOCH", "800000000", 1);
    setenv("TZ", "JST-9", 1);
    tzset();
    start((struct iserver_options){.arguments = WORDS("-o", "a b")});
    assert_string_equal(slice(ask(SP_COMMAND, "1", 0)), "-o \"a b\"");
    assert_string_equal(slice(ask(SP_COMMAND, "1", 1)), "iserver -sb app.btl -o \"a b\"");
    now_ns = 7500 * NS_PER_MS;
    assert_int_equal(number(ask(SP_TIME, ""), 4), 800000007 + 9 * 3600);
    assert_int_equal(packet_take(&fields, 4), 800000007);
    assert_int_equal(server_state, ISERVER_SERVING);
    static const int statuses[] = {999999999, 0, -999999999, 3};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        assert_int_equal(ask(SP_EXIT, "4", statuses[i]), SP_OK);
        assert_int_equal(server_state, ISERVER_EXITED);
        assert_int_equal(iserver_check(server, &error), i < 2);
    }
    assert_contains(error.text, "status 3");
    setenv("SOURCE_DATE_EPOCH", "soon", 1);
    assert_null(iserver_create(&(struct iserver_options){0}, &error));
    assert_contains(error.text, "SOURCE_DATE_EPOCH is 'soon'");
    unsetenv("SOURCE_DATE_EPOCH");
}

TEST(keys_and_lines_come_from_a_pipe)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    start((struct iserver_options){.input = ends[0]});
    assert_int_equal(ask(SP_POLLKEY, ""), SP_FAILED);
    assert_int_equal(write(ends[1], "line\r\na\r\n\nb", 11), 11);
    close(ends[1]);
    assert_string_equal(slice(ask(SP_GETS, "42", 0, 80)), "line");
    for (const char *key = "a\r\rb"; *key; key++)
        assert_int_equal(number(ask(*key == 'a' ? SP_POLLKEY : SP_GETKEY, ""), 1), *key);
    assert_int_equal(ask(SP_GETKEY, ""), SP_FAILED);
    assert_int_equal(ask(SP_EOF, "4", 0), SP_OK);
    assert_ok(iserver_check(server, &error));
    for (int i = 0; i < 100; i++)
        ask(SP_GETKEY, "");
    assert_int_equal(server_state, ISERVER_OUT_OF_KEYS);
    assert_false(iserver_check(server, &error));
    close(ends[0]);
}

static bool is_cooked(int terminal)
{
    struct termios modes;
    assert_int_equal(tcgetattr(terminal, &modes), 0);
    return (modes.c_lflag & ICANON) && (modes.c_lflag & ECHO) && (modes.c_iflag & ICRNL);
}

TEST(a_terminal_is_raw_for_keys_and_always_restored)
{
    const int keys = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(keys >= 0 && grantpt(keys) == 0 && unlockpt(keys) == 0);
    const int terminal = open(ptsname(keys), O_RDWR | O_NOCTTY);
    volatile sig_atomic_t interrupted = 0;
    start((struct iserver_options){.input = terminal, .interrupted = &interrupted});
    assert_int_equal(ask(SP_POLLKEY, ""), SP_FAILED);
    assert_false(is_cooked(terminal));
    assert_int_equal(write(keys, "k", 1), 1);
    assert_int_equal(number(ask(SP_GETKEY, ""), 1), 'k');
    interrupted = 1;
    assert_int_equal(ask(SP_GETS, "42", 0, 80), SP_FAILED);
    assert_true(is_cooked(terminal));

    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        ask(SP_POLLKEY, "");
        raise(SIGABRT);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && is_cooked(terminal));

    assert_int_equal(ask(SP_GETKEY, ""), SP_FAILED);
    assert_false(is_cooked(terminal));
    start((struct iserver_options){0});
    assert_true(is_cooked(terminal));
    close(terminal);
    close(keys);
}

/* Names are too short, and of too few letters, to spell anything outside the scratch folder. */
TEST(any_request_gets_a_reply)
{
    static const char *const names[] = {"box/a", "box/b", "BOX\\lib\\a", "box2/a", "box", ""};
    uint64_t seed = 1;
    size_t successes = 0;
    start_in_box();
    for (int round = 0; round < 30000; round++) {
        struct buffer request = {0};
        packet_add(&request, 9 + random_below(&seed, 36), 1);
        for (int field = 0; field < 3; field++) {
            const char *name = names[random_below(&seed, COUNT_OF(names))];
            const uint64_t kind = random_below(&seed, 4);
            if (kind == 0)
                packet_add_slice(&request, name, strlen(name));
            else
                packet_add(&request, random_below(&seed, 8) - 1, 1U << (kind - 1));
        }
        const size_t size = round % 4 ? request.size : 1 + random_below(&seed, request.size);
        void *exact = memcpy(malloc(size), request.data, size);
        successes += send_bytes(exact, size) == SP_OK && request.data[0] == SP_OPEN;
        free(exact);
        buffer_free(&request);
    }
    assert_true(successes > 0);
    assert_string_equal(run_expecting(0, "find", "box2", "box/lib", "-type", "f"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_have_the_bytes_of_the_protocol),
        cmocka_unit_test(a_file_is_written_read_and_sought),
        cmocka_unit_test(each_mode_keeps_or_drops_what_was_there),
        cmocka_unit_test(dos_text_and_names_are_understood),
        cmocka_unit_test(no_name_leads_out_of_the_folders),
        cmocka_unit_test(a_read_folder_cannot_be_changed),
        cmocka_unit_test(only_named_variables_are_seen_and_no_command_runs),
        cmocka_unit_test(the_command_line_the_time_and_the_exit),
        cmocka_unit_test(keys_and_lines_come_from_a_pipe),
        cmocka_unit_test(a_terminal_is_raw_for_keys_and_always_restored),
        cmocka_unit_test(any_request_gets_a_reply),
    };
    const int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    iserver_free(server);
    return failures;
}
