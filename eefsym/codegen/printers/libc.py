"""The names that the C library takes. A kernel with one would not compile, or would replace it."""

import re

# Each has a version for every floating type, such as logf, logl and logf128.
_MATHEMATICS = (
    "acos acosh asin asinh atan atan2 atanh cabs cacos cacosh canonicalize carg casin casinh "
    "catan catanh cbrt ccos ccosh ceil cexp cimag clog clog10 conj copysign cos cosh cpow cproj "
    "creal csin csinh csqrt ctan ctanh drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor "
    "fma fmax fmaximum fmaxmag fmin fminimum fminmag fmod frexp fromfp fromfpx gamma getpayload "
    "hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llogb llrint llround log log10 log1p log2 logb "
    "lrint lround modf nan nearbyint nextafter nextdown nexttoward nextup pow pow10 remainder "
    "remquo rint round roundeven scalb scalbln scalbn setpayload setpayloadsig signbit "
    "significand sin sincos sinh sqrt tan tanh tgamma totalorder totalordermag trunc ufromfp "
    "ufromfpx y0 y1 yn fadd fsub fmul fdiv ffma fsqrt dadd dsub dmul ddiv dfma dsqrt acospi "
    "asinpi atanpi atan2pi cospi sinpi tanpi exp2m1 exp10m1 log2p1 log10p1 logp1 compoundn pown "
    "powr rootn rsqrt "
)
_OTHERS = (
    "CMPLX CMPLXF CMPLXL EOF FILE a64l abort abs access alarm aligned_alloc alloca asctime assert "
    "at_quick_exit atexit atof atoi atol atoll basename bcmp bcopy bsearch btowc bzero calloc "
    "canonicalize_file_name chdir chown clearenv clearerr clock close creat ctime difftime div "
    "dup dup2 ecvt execl execle execlp execv execve execvp exit explicit_bzero fclose fcvt fd_set "
    "feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feof feraiseexcept ferror "
    "fesetenv fesetexceptflag fesetround fetestexcept feupdateenv fflush ffs ffsl ffsll fgetc "
    "fgetpos fgets fgetwc fgetws fopen fork fpathconf fpclassify fprintf fputc fputs fputwc "
    "fputws fread free freopen fscanf fseek fsetpos fsync ftell fwide fwprintf fwrite fwscanf "
    "gcvt getc getchar getcwd getegid getenv geteuid getgid getgroups getloadavg getlogin getpgrp "
    "getpid getppid getpt gets getsubopt gettext getuid getwc getwchar gmtime grantpt imaxabs "
    "imaxdiv index initstate isalnum isalpha isascii isatty isblank iscanonical iscntrl isdigit "
    "iseqsig isfinite isgraph isgreater isgreaterequal isless islessequal islessgreater islower "
    "isnormal isprint ispunct issignaling isspace issubnormal isunordered isupper isxdigit iszero "
    "l64a labs lcong48 ldiv link llabs lldiv localeconv localtime longjmp lseek main malloc mblen "
    "mbrlen mbrtowc mbsinit mbsrtowcs mbstowcs mbtowc memccpy memchr memcmp memcpy memfrob memmem "
    "memmove mempcpy memrchr memset mkdtemp mktemp mktime on_exit open pathconf pause perror pipe "
    "posix_memalign posix_openpt printf pselect ptsname putc putchar putenv puts putwc putwchar "
    "qecvt qfcvt qgcvt qsort quick_exit raise rand random rawmemchr read realloc reallocarray "
    "realpath remove rename rewind rindex rmdir rpmatch scanf secure_getenv seed48 select setbuf "
    "setenv setgid setjmp setlocale setpgid setsid setstate setuid setvbuf sigabbrev_np "
    "sigdescr_np signal signgam sleep snprintf sprintf srand srandom sscanf stderr stdin stdout "
    "stpcpy stpncpy strcasecmp strcasestr strcat strchr strchrnul strcmp strcoll strcpy strcspn "
    "strdup strerror strerrordesc_np strerrorname_np strfry strftime strlcat strlcpy strlen "
    "strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strsep strsignal strspn "
    "strstr strverscmp strxfrm swprintf swscanf sysconf system tcgetpgrp tcsetpgrp time timespec "
    "timespec_get timeval tm tmpfile tmpnam toascii tolower toupper towctrans towlower towupper "
    "ttyname u_char u_int u_long u_short uint ulong ungetc ungetwc unlink unlockpt unsetenv "
    "ushort va_arg va_copy va_end va_start valloc vfprintf vfscanf vfwprintf vfwscanf vprintf "
    "vscanf vsnprintf vsprintf vsscanf vswprintf vswscanf vwprintf vwscanf wcrtomb wctob wctomb "
    "wctrans wctype wmemchr wmemcmp wmemcpy wmemmove wmemset wprintf write wscanf "
)
_FAMILIES = (
    r"f(32|64)x?(add|sub|mul|div|fma|sqrt)f\d+x? strto\w+ strfrom\w+ \w+rand48 arc4random\w* "
    r"mko?stemps?(64)? f(max|min)imum\w* wcs\w+ isw[a-z]+ "
    r"(u_?)?int(_least|_fast)?(\d+|max|ptr)_t (s?size|ptrdiff|wchar|l*div|float|double|time)_t"
)


def _either(words: str) -> str:
    return f"({'|'.join(words.split())})"


# The endings _r and _l mark the versions for threads and for locales.
LIBC_NAME = re.compile(
    rf"({_either(_MATHEMATICS)}(f|l|[fd]\d+x?)?|{_either(_OTHERS)}|{_either(_FAMILIES)})(_[rl])?"
)
