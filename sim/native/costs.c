#include "sim/native/costs.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

struct row {
    int cycles;
    const char *names;
};

/* For doubles. A float's function takes half as long, and a long double's twice. */
static const struct row mathematics[] = {
    {8, "fabs copysign fmin fmax fdim fma nan creal cimag conj cproj finite isinf isnan __finite "
        "__isinf __isnan __signbit __fpclassify __issignaling __iseqsig"},
    {16, "floor ceil trunc round roundeven rint nearbyint lround llround lrint llrint frexp ldexp "
         "scalbn scalbln modf logb ilogb significand nextafter nexttoward nextup nextdown"},
    {24, "sqrt"},
    {48, "exp exp2 exp10 expm1 log log2 log10 log1p fmod remainder remquo drem hypot cabs"},
    {64, "sin cos cbrt"},
    {96, "tan sincos asin acos atan atan2 sinh cosh tanh erf erfc carg csqrt"},
    {120, "pow asinh acosh atanh"},
    {240, "lgamma tgamma gamma j0 j1 y0 y1 cexp clog clog10 csin ccos ctan csinh ccosh ctanh"},
    {480, "jn yn cpow casin cacos catan casinh cacosh catanh"},
};

static const struct row others[] = {
    /* On a real node these would be a variable, a table or a check, and not a call. */
    {0, "__errno_location __h_errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc "
        "__ctype_get_mb_cur_max __tls_get_addr __stack_chk_fail __cxa_finalize __fdelt_chk "
        "__overflow __uflow"},
    {8, "abs labs llabs imaxabs ffs ffsl ffsll htonl htons ntohl ntohs difftime isalnum isalpha "
        "isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit "
        "toascii tolower toupper iswalnum iswalpha iswdigit iswlower iswprint iswpunct iswspace "
        "iswupper towlower towupper btowc wctob feof ferror clearerr fileno feof_unlocked "
        "ferror_unlocked flockfile funlockfile setlinebuf fegetround fesetround fegetenv fesetenv "
        "feclearexcept feraiseexcept fetestexcept feholdexcept feupdateenv localeconv getpagesize "
        "__popcountdi2 __popcountti2 __paritydi2 __clrsbdi2 __extendhfsf2 __truncsfhf2 "
        "__truncdfhf2"},
    {16, "div ldiv lldiv imaxdiv rand_r random_r drand48_r lrand48_r mrand48_r erand48 nrand48 "
         "jrand48 mblen mbtowc wctomb mbrtowc wcrtomb setjmp _setjmp __sigsetjmp longjmp _longjmp "
         "siglongjmp __longjmp_chk"},
    {24, "putchar putc fputc getchar getc fgetc ungetc putchar_unlocked putc_unlocked "
         "fputc_unlocked getchar_unlocked getc_unlocked fgetc_unlocked __mulsc3 __muldc3 __mulxc3"},
    {48, "fflush fflush_unlocked strerror_r __xpg_strerror_r __divsc3 __divdc3 __divxc3 __powisf2 "
         "__powidf2 __powixf2 __divti3 __udivti3 __modti3 __umodti3 __divmodti4 __udivmodti4 "
         "__floattidf __floatuntidf __floattisf __floatuntisf __fixdfti __fixunsdfti"},
    {96, "getenv getopt getopt_long getopt_long_only __posix_getopt"},
    {400, "gmtime_r localtime_r mktime timegm tzset"},
    {800, "asctime_r ctime_r gcvt strfromf strfromd strfroml perror warn warnx vwarn vwarnx"},
};

bool name_is_among(const char *name, const char *list)
{
    const size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static int find(const struct row *rows, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (name_is_among(name, rows[i].names))
            return rows[i].cycles;
    return -1;
}

/* The name may end in the letter of a type, and then in the _r of lgamma_r. */
static int find_mathematics(const char *name)
{
    char stem[32];
    size_t length = MIN((size_t)snprintf(stem, sizeof stem, "%s", name), sizeof stem - 1);
    if (length > 2 && strcmp(stem + length - 2, "_r") == 0)
        stem[length -= 2] = '\0';
    int cycles = find(mathematics, COUNT_OF(mathematics), stem);
    if (cycles >= 0 || length == 0 || !strchr("fl", stem[length - 1]))
        return cycles;
    const bool is_float = stem[length - 1] == 'f';
    stem[length - 1] = '\0';
    cycles = find(mathematics, COUNT_OF(mathematics), stem);
    return is_float && cycles >= 0 ? cycles / 2 : cycles * 2;
}

int cost_by_name(const char *name)
{
    const int cycles = find(others, COUNT_OF(others), name);
    return cycles >= 0 ? cycles : find_mathematics(name);
}
