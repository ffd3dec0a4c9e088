/* The two adapters: linkops on a scripted line, and the driver on mock system calls. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/units.h"
#include "host/collect/sources/transputer/device.h"
#include "host/collect/sources/transputer/linkops.h"

#include <errno.h>
#include <unistd.h>
#include <vpmt/linkops.h>

static struct error error;
static size_t done;

static struct {
    struct buffer replies, sent;
    size_t taken, longest_packet;
    int64_t now;
} script;

/* A byte at a time, as TCP may. */
static bool read_script(struct byte_line *line, void *bytes, size_t room, int64_t deadline,
                        size_t *size, struct error *unused)
{
    (void)line, (void)room, (void)unused;
    *size = script.taken < script.replies.size;
    if (*size)
        *(char *)bytes = script.replies.data[script.taken++];
    else
        script.now = deadline;
    return true;
}

static bool write_script(struct byte_line *line, const void *bytes, size_t size,
                         struct error *unused)
{
    (void)line, (void)unused;
    buffer_add(&script.sent, bytes, size);
    script.longest_packet = MAX(script.longest_packet, size);
    return true;
}

static int64_t script_now(struct byte_line *line)
{
    (void)line;
    return script.now;
}

static void close_script(struct byte_line *line)
{
    (void)line;
    buffer_free(&script.replies);
    buffer_free(&script.sent);
    script.taken = 0;
}

static struct byte_line line = {read_script, write_script, script_now, close_script, "box",
                                0,           false};

#define reply(bytes) buffer_add(&script.replies, bytes, sizeof(bytes) - 1)
#define assert_sent(bytes)                                                                         \
    (assert_int_equal(script.sent.size, sizeof(bytes) - 1),                                        \
     assert_memory_equal(script.sent.data, bytes, sizeof(bytes) - 1), buffer_clear(&script.sent))

static struct adapter *open_with(char tag, char status)
{
    const char opened[107] = {[40] = tag, status};
    buffer_add(&script.replies, opened, sizeof opened);
    return linkops_open(&line, NS_PER_S, &error);
}

static struct adapter *open_box(void)
{
    struct adapter *box = open_with(65, 0);
    assert_non_null(box);
    assert_int_equal(script.sent.size, 106);
    assert_string_equal(script.sent.data, "inmos.com(tcplink-linkops-01.00)");
    assert_int_equal(script.sent.data[40], 1);
    buffer_clear(&script.sent);
    return box;
}

TEST(linkops_packets_are_as_the_protocol_has_them)
{
    struct adapter *box = open_box();
    assert_ok(box->reset(box, false, &error) && box->reset(box, true, &error));
    assert_sent("\0\7\5\0\0\0\0\0\7\6\0\0\0\0");

    bool is_set;
    reply("\0\5\x80zz\0\10\x47\14\0\0\0\0");
    assert_ok(box->test_error(box, &is_set, &error));
    assert_true(is_set);
    assert_sent("\0\7\7\0\0\0\0");

    reply("\0\6\x43\15\0\2");
    assert_ok(box->write(box, (const uint8_t *)"xyz", 3, 250 * NS_PER_MS, &done, &error));
    assert_int_equal(done, 2);
    assert_sent("\0\10\3\0\3xyz");

    uint8_t bytes[5];
    reply("\0\6\x44\0xy\0\5\x44\15z");
    assert_ok(box->read(box, bytes, sizeof bytes, 0, &done, &error));
    assert_int_equal(done, 3);
    assert_memory_equal(bytes, "xyz", 3);
    assert_sent("\0\7\4\0\1\0\5\0\7\4\0\1\0\3");
    box->close(box);
}

TEST(linkops_packets_fit_the_smallest_board)
{
    static uint8_t bytes[1500];
    struct adapter *box = open_box();
    reply("\0\6\x43\0\x03\xFB\0\6\x43\0\x01\xE1");
    assert_ok(box->write(box, bytes, sizeof bytes, NS_PER_S, &done, &error));
    assert_int_equal(done, sizeof bytes);
    assert_int_equal(script.longest_packet, 1024);
    buffer_clear(&script.sent);
    reply("\0\4\x44\15");
    assert_ok(box->read(box, bytes, sizeof bytes, NS_PER_S, &done, &error));
    assert_sent("\0\7\4\0\12\x03\xFB");
    box->close(box);
}

TEST(a_silent_refusing_or_foreign_adapter_is_named)
{
    assert_null(linkops_open(&line, NS_PER_S, &error));
    assert_contains(error.text, "the adapter box does not reply");
    assert_null(open_with(65, VPMT_LINKOPS_UNAVAILABLE));
    assert_contains(error.text, "unavailable; end the program that holds it");
    assert_null(open_with('<', 0));
    assert_contains(error.text, "does not speak linkops");

    static const char *const cases[][2] = {
        {"\0\4\x44\6", "not working"},   {"\0\11\x44\0", "does not reply"},
        {"\0\2\x44\0", "not speak"},     {"\0\3\x44\0", "not speak"},
        {"\xFF\xFF\x44\0", "not speak"}, {"\0\4\x43\0", "not speak"},
        {"\0\6\x44\0", "not speak"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct adapter *box = open_box();
        buffer_add(&script.replies, cases[i][0], 4);
        reply("xy");
        assert_false(box->read(box, &(uint8_t){0}, 1, NS_PER_S, &done, &error));
        assert_contains(error.text, cases[i][1]);
        box->close(box);
    }
}

/* Like the real one, it ignores timeouts, and refuses ioctls after a transfer. */
static struct {
    struct buffer log;
    bool has_transferred;
    int open_errno, ioctl_errno, write_errno;
    size_t readable;
} driver;

static int mock_open(const char *path)
{
    buffer_printf(&driver.log, "open %s, ", path);
    driver.has_transferred = false;
    errno = driver.open_errno;
    return errno ? -1 : 7;
}

static int mock_ioctl(int descriptor, enum device_request request)
{
    assert_int_equal(descriptor, 7);
    errno = driver.has_transferred ? ENODEV : driver.ioctl_errno;
    if (errno)
        return -1;
    buffer_printf(&driver.log, "ioctl %#x, ", request);
    return request == 0x20;
}

static ssize_t mock_read(int descriptor, void *bytes, size_t size)
{
    (void)descriptor, (void)size;
    driver.has_transferred = true;
    if (driver.readable == 0)
        return pause();
    *(char *)bytes = (char)('0' + driver.readable--);
    return 1;
}

static ssize_t mock_write(int descriptor, const void *bytes, size_t size)
{
    (void)descriptor;
    buffer_printf(&driver.log, "write %.*s, ", (int)size, (const char *)bytes);
    errno = driver.write_errno;
    return errno ? -1 : (ssize_t)size;
}

static int mock_close(int descriptor)
{
    buffer_printf(&driver.log, "close %d, ", descriptor);
    return 0;
}

static const struct device_calls mock = {mock_open, mock_ioctl, mock_read, mock_write, mock_close};

TEST(the_driver_is_used_as_it_really_behaves)
{
    struct adapter *board = device_open("board", &mock, &error);
    assert_non_null(board);
    uint8_t bytes[3];
    bool is_set;
    driver.readable = 2;
    assert_ok(board->reset(board, false, &error) && board->reset(board, true, &error) &&
              board->write(board, (const uint8_t *)"xy", 2, NS_PER_S, &done, &error));
    assert_int_equal(done, 2);
    assert_ok(board->read(board, bytes, sizeof bytes, 5 * NS_PER_MS, &done, &error));
    assert_int_equal(done, 2);
    assert_memory_equal(bytes, "21", 2);
    assert_ok(board->test_error(board, &is_set, &error));
    assert_true(is_set);
    assert_string_equal(driver.log.data, "open board, ioctl 0x12, ioctl 0x10, write xy, close 7, "
                                         "open board, ioctl 0x20, ");

    driver.write_errno = EINVAL;
    assert_ok(board->write(board, bytes, 1, NS_PER_S, &done, &error));
    assert_int_equal(done, 0);
    driver.write_errno = EIO;
    assert_false(board->write(board, bytes, 1, NS_PER_S, &done, &error));
    assert_contains(error.text, "lost board");
    driver.ioctl_errno = ENOTTY;
    assert_false(board->reset(board, false, &error));
    assert_contains(error.text, "board is not a transputer link");
    board->close(board);

    driver.open_errno = EBUSY;
    assert_null(device_open("board", &mock, &error));
    assert_contains(error.text, "board is busy");
    buffer_free(&driver.log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linkops_packets_are_as_the_protocol_has_them),
        cmocka_unit_test(linkops_packets_fit_the_smallest_board),
        cmocka_unit_test(a_silent_refusing_or_foreign_adapter_is_named),
        cmocka_unit_test(the_driver_is_used_as_it_really_behaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
