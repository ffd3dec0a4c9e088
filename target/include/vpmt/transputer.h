/* The 32-bit transputers' memory map and instruction set, for the simulator and the collector. */
#ifndef VPMT_TRANSPUTER_H
#define VPMT_TRANSPUTER_H

#include <stdint.h>

#define VPMT_T_LINKS 4U
#define VPMT_T_MOST_NEGATIVE 0x80000000U /* the lowest address, and "no process" */
#define VPMT_T_LINK_WORDS 0x80000000U    /* outputs 0-3, then inputs */
#define VPMT_T_EVENT 0x80000020U
#define VPMT_T_TIMER_QUEUES 0x80000024U /* high priority, then low */
#define VPMT_T_INTERRUPTED 0x8000002CU  /* its descriptor, then I, A, B, C and status */
#define VPMT_T414_MEMSTART 0x80000048U
#define VPMT_T800_MEMSTART 0x80000070U /* and the T425's */

/* A subsystem port: bit 0 drives the line, and reading the first gives the subsystem's Error. */
#define VPMT_T_SUBSYSTEM_RESET 0U
#define VPMT_T_SUBSYSTEM_ANALYSE 4U

/* The first byte to an unbooted transputer is one of these, or the length of its code. */
enum { VPMT_T_POKE, VPMT_T_PEEK };

/* Bytes from a descheduled process's workspace pointer. */
enum {
    VPMT_T_SLOT_IPTR = -4,
    VPMT_T_SLOT_NEXT = -8,
    VPMT_T_SLOT_STATE = -12, /* of an ALT, or else a message's address */
    VPMT_T_SLOT_TIMER_NEXT = -16,
    VPMT_T_SLOT_TIME = -20
};

#define VPMT_T_ENABLING 0x80000001U
#define VPMT_T_WAITING 0x80000002U
#define VPMT_T_READY 0x80000003U
#define VPMT_T_TIME_SET 0x80000001U
#define VPMT_T_TIME_NOT_SET 0x80000002U

/* What Analyse keeps of a processor, in the order in which the collector's agent sends it. */
struct vpmt_t_state {
    uint32_t iptr, descriptor; /* of the process that ran last */
    uint32_t high_front, high_back, low_front, low_back;
    uint32_t has_no_error, halts_on_error;
    uint32_t high_clock; /* it stops with the processor */
};

/* A processor that halts on an error has fetched this far beyond the instruction's last byte. */
#define VPMT_T_ERROR_OVERRUN 2U

/* Why it may have. */
#define VPMT_T_SET_ERROR "STOP, or a failed check, set Error"
#define VPMT_T_BAD_SUBSCRIPT "a subscript is out of range, or a conversion does not fit"
#define VPMT_T_BAD_COUNT "a count is out of range, or an ALT has no true guard"
#define VPMT_T_BAD_REAL "a floating-point error"
#define VPMT_T_OVERFLOW "arithmetic overflow"

/* The parts of the instruction set. */
enum vpmt_t_set {
    VPMT_T_CORE = 1,
    VPMT_T_SOFT = 2,  /* help for floating point in software: T414 and T425 */
    VPMT_T_EXTRA = 4, /* all but the T414 */
    VPMT_T_FLOAT = 8, /* T800 */
    VPMT_T_LATE = 16, /* T425 and T805 */
    VPMT_T_FLOAT_OR_LATE = VPMT_T_FLOAT | VPMT_T_LATE,
    VPMT_T_ABSENT = 32 /* known by name, but not simulated */
};

/* clang-format off */

/* Name, code and cycles. Where the time varies, it is the least. */
#define VPMT_T_FUNCTIONS(X) \
    X(J, 0, 3)    X(LDLP, 1, 1)  X(PFIX, 2, 1)  X(LDNL, 3, 2) \
    X(LDC, 4, 1)  X(LDNLP, 5, 1) X(NFIX, 6, 1)  X(LDL, 7, 2) \
    X(ADC, 8, 1)  X(CALL, 9, 7)  X(CJ, 10, 2)   X(AJW, 11, 1) \
    X(EQC, 12, 2) X(STL, 13, 1)  X(STNL, 14, 2) X(OPR, 15, 0)

/* The same, and the part of the set. */
#define VPMT_T_OPERATIONS(X) \
    X(REV, 0x00, 1, CORE)           X(LB, 0x01, 5, CORE)            X(BSUB, 0x02, 1, CORE) \
    X(ENDP, 0x03, 13, CORE)         X(DIFF, 0x04, 1, CORE)          X(ADD, 0x05, 1, CORE) \
    X(GCALL, 0x06, 4, CORE)         X(IN, 0x07, 19, CORE)           X(PROD, 0x08, 4, CORE) \
    X(GT, 0x09, 2, CORE)            X(WSUB, 0x0A, 2, CORE)          X(OUT, 0x0B, 19, CORE) \
    X(SUB, 0x0C, 1, CORE)           X(STARTP, 0x0D, 12, CORE)       X(OUTBYTE, 0x0E, 21, CORE) \
    X(OUTWORD, 0x0F, 21, CORE)      X(SETERR, 0x10, 1, CORE)        X(RESETCH, 0x12, 3, CORE) \
    X(CSUB0, 0x13, 2, CORE)         X(STOPP, 0x15, 11, CORE)        X(LADD, 0x16, 2, CORE) \
    X(STLB, 0x17, 1, CORE)          X(STHF, 0x18, 1, CORE)          X(NORM, 0x19, 3, CORE) \
    X(LDIV, 0x1A, 35, CORE)         X(LDPI, 0x1B, 2, CORE)          X(STLF, 0x1C, 1, CORE) \
    X(XDBLE, 0x1D, 2, CORE)         X(LDPRI, 0x1E, 1, CORE)         X(REM, 0x1F, 37, CORE) \
    X(RET, 0x20, 5, CORE)           X(LEND, 0x21, 5, CORE)          X(LDTIMER, 0x22, 2, CORE) \
    X(TESTLDS, 0x23, 1, ABSENT)     X(TESTLDE, 0x24, 1, ABSENT)     X(TESTLDD, 0x25, 1, ABSENT) \
    X(TESTSTS, 0x26, 1, ABSENT)     X(TESTSTE, 0x27, 1, ABSENT)     X(TESTSTD, 0x28, 1, ABSENT) \
    X(TESTERR, 0x29, 2, CORE)       X(TESTPRANAL, 0x2A, 2, CORE)    X(TIN, 0x2B, 4, CORE) \
    X(DIV, 0x2C, 39, CORE)          X(TESTHARDCHAN, 0x2D, 1, ABSENT) X(DIST, 0x2E, 23, CORE) \
    X(DISC, 0x2F, 8, CORE)          X(DISS, 0x30, 4, CORE)          X(LMUL, 0x31, 33, CORE) \
    X(NOT, 0x32, 1, CORE)           X(XOR, 0x33, 1, CORE)           X(BCNT, 0x34, 2, CORE) \
    X(LSHR, 0x35, 3, CORE)          X(LSHL, 0x36, 3, CORE)          X(LSUM, 0x37, 2, CORE) \
    X(LSUB, 0x38, 2, CORE)          X(RUNP, 0x39, 10, CORE)         X(XWORD, 0x3A, 4, CORE) \
    X(SB, 0x3B, 4, CORE)            X(GAJW, 0x3C, 2, CORE)          X(SAVEL, 0x3D, 4, CORE) \
    X(SAVEH, 0x3E, 4, CORE)         X(WCNT, 0x3F, 5, CORE)          X(SHR, 0x40, 2, CORE) \
    X(SHL, 0x41, 2, CORE)           X(MINT, 0x42, 1, CORE)          X(ALT, 0x43, 2, CORE) \
    X(ALTWT, 0x44, 5, CORE)         X(ALTEND, 0x45, 4, CORE)        X(AND, 0x46, 1, CORE) \
    X(ENBT, 0x47, 8, CORE)          X(ENBC, 0x48, 5, CORE)          X(ENBS, 0x49, 3, CORE) \
    X(MOVE, 0x4A, 8, CORE)          X(OR, 0x4B, 1, CORE)            X(CSNGL, 0x4C, 3, CORE) \
    X(CCNT1, 0x4D, 3, CORE)         X(TALT, 0x4E, 4, CORE)          X(LDIFF, 0x4F, 2, CORE) \
    X(STHB, 0x50, 1, CORE)          X(TALTWT, 0x51, 15, CORE)       X(SUM, 0x52, 1, CORE) \
    X(MUL, 0x53, 40, CORE)          X(STTIMER, 0x54, 1, CORE)       X(STOPERR, 0x55, 2, CORE) \
    X(CWORD, 0x56, 5, CORE)         X(CLRHALTERR, 0x57, 1, CORE)    X(SETHALTERR, 0x58, 1, CORE) \
    X(TESTHALTERR, 0x59, 2, CORE)   X(DUP, 0x5A, 1, EXTRA)          X(MOVE2DINIT, 0x5B, 8, EXTRA) \
    X(MOVE2DALL, 0x5C, 0, EXTRA)    X(MOVE2DNONZERO, 0x5D, 0, EXTRA) X(MOVE2DZERO, 0x5E, 0, EXTRA) \
    X(UNPACKSN, 0x63, 15, SOFT)     X(POSTNORMSN, 0x6C, 5, SOFT)    X(ROUNDSN, 0x6D, 12, SOFT) \
    X(LDINF, 0x71, 1, SOFT)         X(FMUL, 0x72, 38, CORE)         X(CFLERR, 0x73, 3, SOFT) \
    X(CRCWORD, 0x74, 35, EXTRA)     X(CRCBYTE, 0x75, 11, EXTRA)     X(BITCNT, 0x76, 2, EXTRA) \
    X(BITREVWORD, 0x77, 36, EXTRA)  X(BITREVNBITS, 0x78, 4, EXTRA)  X(POP, 0x79, 1, LATE) \
    X(TIMERDISABLEH, 0x7A, 1, ABSENT) X(TIMERDISABLEL, 0x7B, 1, ABSENT) \
    X(TIMERENABLEH, 0x7C, 6, ABSENT) X(TIMERENABLEL, 0x7D, 6, ABSENT) \
    X(LDMEMSTARTVAL, 0x7E, 1, LATE) X(WSUBDB, 0x81, 3, EXTRA)       X(FPLDNLDBI, 0x82, 6, FLOAT) \
    X(FPCHKERR, 0x83, 1, FLOAT)     X(FPSTNLDB, 0x84, 3, FLOAT)     X(FPLDNLSNI, 0x86, 4, FLOAT) \
    X(FPADD, 0x87, 6, FLOAT)        X(FPSTNLSN, 0x88, 2, FLOAT)     X(FPSUB, 0x89, 6, FLOAT) \
    X(FPLDNLDB, 0x8A, 3, FLOAT)     X(FPMUL, 0x8B, 11, FLOAT)       X(FPDIV, 0x8C, 16, FLOAT) \
    X(FPLDNLSN, 0x8E, 2, FLOAT)     X(FPREMFIRST, 0x8F, 36, FLOAT)  X(FPREMSTEP, 0x90, 32, FLOAT) \
    X(FPNAN, 0x91, 2, FLOAT)        X(FPORDERED, 0x92, 3, FLOAT)    X(FPNOTFINITE, 0x93, 2, FLOAT) \
    X(FPGT, 0x94, 4, FLOAT)         X(FPEQ, 0x95, 3, FLOAT)         X(FPI32TOR32, 0x96, 8, FLOAT) \
    X(FPI32TOR64, 0x98, 8, FLOAT)   X(FPB32TOR64, 0x9A, 8, FLOAT)   X(FPTESTERR, 0x9C, 2, FLOAT_OR_LATE) \
    X(FPRTOI32, 0x9D, 7, FLOAT)     X(FPSTNLI32, 0x9E, 4, FLOAT)    X(FPLDZEROSN, 0x9F, 2, FLOAT) \
    X(FPLDZERODB, 0xA0, 2, FLOAT)   X(FPINT, 0xA1, 5, FLOAT)        X(FPDUP, 0xA3, 1, FLOAT) \
    X(FPREV, 0xA4, 1, FLOAT)        X(FPLDNLADDDB, 0xA6, 9, FLOAT)  X(FPLDNLMULDB, 0xA8, 14, FLOAT) \
    X(FPLDNLADDSN, 0xAA, 8, FLOAT)  X(FPENTRY, 0xAB, 1, FLOAT)      X(FPLDNLMULSN, 0xAC, 13, FLOAT) \
    X(BREAK, 0xB1, 9, ABSENT)       X(CLRJ0BREAK, 0xB2, 1, LATE)    X(SETJ0BREAK, 0xB3, 1, ABSENT) \
    X(TESTJ0BREAK, 0xB4, 2, LATE)   X(LDDEVID, 0x17C, 1, CORE)      X(START, 0x1FF, 1, CORE)

/* What fpentry does, by the value in A: name, code and cycles. */
#define VPMT_T_SELECTORS(X) \
    X(FPUSQRTFIRST, 0x01, 27) X(FPUSQRTSTEP, 0x02, 42) X(FPUSQRTLAST, 0x03, 8) \
    X(FPURP, 0x04, 1)         X(FPURM, 0x05, 1)        X(FPURZ, 0x06, 1) \
    X(FPUR32TOR64, 0x07, 3)   X(FPUR64TOR32, 0x08, 6)  X(FPUEXPDEC32, 0x09, 6) \
    X(FPUEXPINC32, 0x0A, 6)   X(FPUABS, 0x0B, 2)       X(FPUNOROUND, 0x0D, 2) \
    X(FPUCHKI32, 0x0E, 3)     X(FPUCHKI64, 0x0F, 3)    X(FPUDIVBY2, 0x11, 6) \
    X(FPUMULBY2, 0x12, 6)     X(FPURN, 0x22, 1)        X(FPUSETERR, 0x23, 1) \
    X(FPUCLRERR, 0x9C, 1)

/* clang-format on */

#define VPMT_T_ENUMERATE(name, code, ...) VPMT_T_##name = (code),
enum vpmt_t_function { VPMT_T_FUNCTIONS(VPMT_T_ENUMERATE) };
enum vpmt_t_operation { VPMT_T_OPERATIONS(VPMT_T_ENUMERATE) };
enum vpmt_t_selector { VPMT_T_SELECTORS(VPMT_T_ENUMERATE) };

#endif
