/* Each transputer instruction's result, error flag and cycles. */
#include "tests/support/test.h"

#include "tests/support/booted.h"

#include <vpmt/transputer.h>

/* Each row leaves A, and B if `has_b`, and the error flag. */
struct row {
    const char *code;
    uint32_t a;
    bool is_error, has_b;
    uint32_t b;
};

#define PAIR(a, b) a, false, true, b
#define SINGLE(bits) "ldc " #bits "; stl 8; ldlp 8; fpldnlsn;"
#define DOUBLE(high, low) "ldc " #low "; stl 8; ldc " #high "; stl 9; ldlp 8; fpldnldb;"
#define GET_SINGLE "fpchkerr; ldlp 8; fpstnlsn; ldl 8"
#define GET_DOUBLE "fpchkerr; ldlp 8; fpstnldb; ldl 8; ldl 9"
#define GET_INTEGER "fpchkerr; ldlp 8; fpstnli32; ldl 8"

static struct machine *start(const char *type, const char *format, const char *code)
{
    char *description = string_printf("node t type=%s memory=64K", type);
    char *program = string_printf(format, code);
    struct machine *machine = machine_of(description, (struct machine_options){0});
    boot_program(machine, program);
    free(description);
    free(program);
    return machine;
}

static void check_rows(const char *type, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        struct machine *machine = start(type,
                                        "clrhalterr\n%s\nstl 1; stl 2; testerr; stl 3\n"
                                        "ldlp 1; ldc OUT0; ldc 12; out; stopp",
                                        row->code);
        const uint32_t a = word_from(machine), b = word_from(machine);
        const bool is_error = !word_from(machine);
        if (a != row->a || is_error != row->is_error || (row->has_b && b != row->b))
            fail_msg("%s: A #%X, B #%X, error %d", row->code, a, b, is_error);
    }
}

TEST(computes_with_words)
{
    static const struct row rows[] = {
        {.code = "ldc 7; ldc -300; rev", PAIR(7, -300U)},
        {.code = "ldc 9; ldc 5; ldc 7; add", PAIR(12, 9)},
        {.code = "ldc 0x7FFFFFFF; adc 1", 0x80000000, true},
        {.code = "ldc 0x7FFFFFFF; ldc 1; sum", 0x80000000},
        {.code = "mint; ldc 1; sub", 0x7FFFFFFF, true},
        {.code = "mint; ldc 1; diff", 0x7FFFFFFF},
        {.code = "ldc -6; ldc 7; mul", -42U},
        {.code = "ldc 0x10000; ldc 0x8000; mul", 0x80000000, true},
        {.code = "ldc 0x10001; ldc 0x10000; prod", 0x10000},
        {.code = "ldc -7; ldc 2; div", -3U},
        {.code = "ldc -7; ldc 2; rem", -1U},
        {.code = "ldc 1; ldc 0; div; ldc 0", 0, true},
        {.code = "mint; ldc -1; div; ldc 0", 0, true},
        {.code = "ldc 0x40000000; ldc 3; fmul", 2},
        {.code = "ldc 0x40000000; ldc 5; fmul", 2},
        {.code = "ldc 1; ldc -1; gt; ldc 4; eqc 5", PAIR(0, 1)},
        {.code = "ldc 12; ldc 10; and; ldc 3; or; ldc 1; xor; not", ~10U},
        {.code = "ldc -1; ldc 4; shr; ldc 1; ldc 32; shl", PAIR(0, 0x0FFFFFFF)},
        {.code = "ldc 3; ldc 100; wsub; ldc 3; bcnt", PAIR(12, 112)},
        {.code = "ldc -5; wcnt", PAIR(-2U, 3)},
        {.code = "ldc 0xFE; ldc 0x80; xword", -2U},
        {.code = "ldc -128; ldc 0x80; cword", -128U},
        {.code = "ldc 128; ldc 0x80; cword", 128, true},
        {.code = "ldc 4; ldc 5; csub0; ldc 4; ccnt1", 4},
        {.code = "ldc -1; ldc 5; csub0", -1U, true},
        {.code = "ldc 0; ldc 5; ccnt1", 0, true},
        {.code = "ldc 1; ldc 2; ldc 3; ladd", 6},
        {.code = "ldc 1; mint; ldc 0; lsub", 0x7FFFFFFF, true},
        {.code = "ldc 1; ldc -1; ldc 5; lsum", PAIR(5, 1)},
        {.code = "ldc 1; ldc 5; ldc 5; ldiff", PAIR(-1U, 1)},
        {.code = "ldc 2; ldc -1; ldc -1; lmul", PAIR(3, -2U)},
        {.code = "ldc 1; ldc 5; ldc 16; ldiv", PAIR(0x10000000, 5)},
        {.code = "ldc 16; ldc 5; ldc 16; ldiv; ldc 0", 0, true},
        {.code = "ldc 1; mint; ldc 4; lshl", PAIR(0, 0x18)},
        {.code = "ldc 1; ldc 16; ldc 4; lshr", PAIR(0x10000001, 0)},
        {.code = "ldc 0; ldc 3; norm; stl 1", PAIR(0xC0000000, 62)},
        {.code = "ldc -9; xdble", PAIR(-9U, -1U)},
        {.code = "ldc 0; ldc -9; csngl", -9U, true},
    };
    check_rows("T414", rows, COUNT_OF(rows));
}

TEST(moves_and_jumps)
{
    static const struct row rows[] = {
        {.code = "ldc 0x1234; ldlp 8; stnl 2; ldlp 9; ldnlp 1; ldnl 0; ldl 10",
         PAIR(0x1234, 0x1234)},
        {.code = "ldc 0xAB; ldlp 8; adc 1; sb; ldl 8; ldc 1; ldlp 8; bsub; lb", PAIR(0xAB, 0xAB00)},
        {.code = "ldc -1; stl 8; ldlp 8; ldlp 9; adc 1; ldc 2; move; ldl 9", 0xFFFF00},
        {.code = "ldc 5; ldc 0; cj over; ldc 1; over: ldc 1; cj over", PAIR(0, 5)},
        {.code = "ldc 3; ldc 4; call f; j done; f: ldl 1; ldl 2; ret; done:", PAIR(3, 4)},
        {.code = "ldc f - here; ldpi; here: gcall; back: ldc 1; f: adc -back", 0x80001000},
        {.code = "ldc 10; stl 8; ldc 3; stl 9; ldc 0; stl 7\n"
                 "top: ldl 7; ldl 8; add; stl 7; ldlp 8; ldc end - top; lend; end: ldl 7",
         33},
        {.code = "testhalterr; ldpri", PAIR(1, 0)},
    };
    check_rows("T414", rows, COUNT_OF(rows));
}

TEST(helps_with_software_floating_point)
{
    static const struct row rows[] = {
        {.code = "ldc 0; ldc 0x3FC00000; unpacksn", PAIR(0xC0000000, 127)},
        {.code = "ldc 1; ldc 0x7F800001; unpacksn; stl 1; stl 1", 4 + 3},
        {.code = "ldc 127; ldc 0x80000180; ldc 0; roundsn", 0x3F800002},
        {.code = "ldc 127; ldc 0x80000080; ldc 0; roundsn", 0x3F800000},
        {.code = "ldc 1; stl 0; ldc 2; mint; ldc 0; postnormsn; roundsn", 0x00200000},
        {.code = "ldinf; cflerr", 0x7F800000, true},
    };
    check_rows("T414", rows, COUNT_OF(rows));
}

TEST(has_the_t425s_additions)
{
    static const struct row rows[] = {
        {.code = "ldc 6; dup", PAIR(6, 6)},
        {.code = "ldc 1; ldc 2; ldc 3; pop", PAIR(2, 1)},
        {.code = "ldc 3; ldc 100; wsubdb; ldmemstartval", PAIR(VPMT_T800_MEMSTART, 124)},
        {.code = "ldc 10; ldc 0xF1; bitcnt; ldc 6; bitrevword", PAIR(0x60000000, 15)},
        {.code = "ldc 0xFD; ldc 3; bitrevnbits", 5},
        {.code = "ldc 0x04C11DB7; ldc 1; ldc 0; crcword", 0x04C11DB7},
        {.code = "ldc 7; ldc 0x01000000; ldc 0x10000000; crcbyte", 0x17},
        {.code = "ldc 0x00030201; stl 8; ldc 0x00060004; stl 9; ldc -1; stl 10\n"
                 "ldc 4; ldc 2; ldc 2; move2dinit; ldlp 8; ldlp 10; ldc 2; move2dnonzero; ldl 10",
         0xFF040201},
    };
    check_rows("T425", rows, COUNT_OF(rows));
}

TEST(computes_with_reals)
{
    static const struct row rows[] = {
        {.code = SINGLE(0x3F800000) SINGLE(0x40400000) "fpdiv;" GET_SINGLE, 0x3EAAAAAB},
        {.code = SINGLE(0x3F800000) SINGLE(0x40400000) "fpurz; fpdiv;" GET_SINGLE, 0x3EAAAAAA},
        {.code = SINGLE(0x3F800000) SINGLE(0x40400000) "fprev; fpsub;" GET_SINGLE, 0x40000000},
        {.code = SINGLE(0x3F800000) SINGLE(1) "fpurp; fpadd;" GET_SINGLE, 0x3F800001},
        {.code = SINGLE(0x40400000) "ldlp 8; fpldnlmulsn; fpudivby2;" GET_SINGLE, 0x40900000},
        {.code = SINGLE(0x7F000000) "fpdup; fpmul;" GET_SINGLE, 0x7F800000, true},
        {.code = "fpldzerosn; fpdup; fpdiv;" GET_SINGLE, 0x7FC00000, true},
        {.code = SINGLE(0x7F800001) GET_SINGLE, 0x7F800001},
        {.code = DOUBLE(0x40000000, 0) "fpusqrtfirst; fpusqrtstep; fpusqrtlast;" GET_DOUBLE,
         PAIR(0x3FF6A09E, 0x667F3BCD)},
        {.code = SINGLE(0xBF800000) "fpusqrtlast;" GET_SINGLE, 0x7F840000, true},
        {.code = SINGLE(0xBFC00000) "fpuabs; fpur32tor64;" GET_DOUBLE, PAIR(0x3FF80000, 0)},
        {.code = DOUBLE(0x3FD55555, 0x55555555) "fpur64tor32;" GET_SINGLE, 0x3EAAAAAB},
        {.code = SINGLE(0x40E00000) SINGLE(0x40800000) "fpremfirst;" GET_SINGLE, 0xBF800000},
        {.code = SINGLE(0xC0200000) "fprtoi32;" GET_INTEGER, -2U},
        {.code = SINGLE(0xC0200000) "fpurm; fpint;" GET_INTEGER, -3U},
        {.code = SINGLE(0xC0000000) "fpuexpdec32;" GET_INTEGER, -1U},
        {.code = SINGLE(0x4F000000) "fpuchki32; fptesterr; fptesterr", PAIR(1, 0)},
        {.code = "ldc 0x1000001; stl 8; ldlp 8; fpi32tor32;" GET_SINGLE, 0x4B800000},
        {.code = "mint; stl 8; ldlp 8; fpb32tor64;" GET_DOUBLE, PAIR(0x41E00000, 0)},
        {.code = SINGLE(2) SINGLE(1) "fpordered; fpgt", PAIR(1, 1)},
        {.code = SINGLE(0x7F800000) "fpnan; fpnotfinite", PAIR(1, 0)},
    };
    check_rows("T800", rows, COUNT_OF(rows));
}

TEST(halts_by_name)
{
    static const char *const cases[][3] = {
        {"T414", "fpadd", "a T414 has no instruction FPADD"},
        {"T800", "testlds", "the instruction TESTLDS is not simulated"},
        {"T800", "opr 0x999", "opr #999 is not an instruction"},
        {"T800", "ldc 5; ldc 5; csub0", "a subscript is out of range"},
        {"T800", "ldc 16; gcall", "it jumped out of its memory"},
        {"T800", "ldlp 0; ldc OUT0; ldc -1; out", "outside the memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct machine *machine = start(cases[i][0], "%s; stopp", cases[i][1]);
        struct sim_outcome outcome;
        struct error error;
        machine_wait(machine, 1000000000);
        assert_true(machine_has_error(machine));
        assert_ok(machine_conclude(machine, false, &outcome, &error));
        assert_int_equal(outcome.states->status, SIM_HALTED);
        assert_contains(outcome.states->reason, cases[i][2]);
    }
}

/* ldlp 1, ldc 1, lend 1 + 10, and the body: 20 cycles at 20 MHz are 1 us. */
TEST(takes_the_data_sheets_cycles)
{
    struct machine *machine = start("T800",
                                    "ldc 640; stl 2; top: %s; ldlp 1; ldc end - top; lend\n"
                                    "end: ldc OUT0; ldtimer; outword; stopp",
                                    "ldl 3; ldl 3; add; adc 1; stl 4");
    assert_in_range(word_from(machine), 640 / 64, 640 / 64 + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_with_words),
        cmocka_unit_test(moves_and_jumps),
        cmocka_unit_test(helps_with_software_floating_point),
        cmocka_unit_test(has_the_t425s_additions),
        cmocka_unit_test(computes_with_reals),
        cmocka_unit_test(halts_by_name),
        cmocka_unit_test(takes_the_data_sheets_cycles),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
