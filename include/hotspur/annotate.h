/* hotspur/annotate.h: tells hotspur what a program is doing. For C99 and C++11, with gcc, clang or
 * MSVC.
 *
 *     void step(struct world *world)
 *     {
 *         HOTSPUR_ZONE("Physics");
 *         HOTSPUR_VALUE("bodies", world->body_count);
 *         ...
 *     }
 *
 * There is nothing to link. Under `hotspur record` the first call loads the recorder's agent; in
 * any other run each macro costs a load and a branch, and does not evaluate its arguments.
 *
 * Define before the include, if you like:
 *     HOTSPUR_DOMAIN    the domain of this file's annotations, a string literal
 *     HOTSPUR_DISABLE   compiles all annotations away
 *
 * Copyright (c) the hotspur authors, under the same licence as hotspur. */
#ifndef HOTSPUR_ANNOTATE_H
#define HOTSPUR_ANNOTATE_H

/* A `name`, `key` or `series` is a string literal. A `text` is any string, and is copied. */

/* A task from here to the end of the enclosing block. MSVC's own compiler needs C++ for these two.
 */
#define HOTSPUR_ZONE(name) HOTSPUR_ZONE_(name, HOTSPUR_UNIQUE_(hotspur_zone_))
/* A zone that is named after the function. */
#define HOTSPUR_FUNCTION() HOTSPUR_ZONE_(__func__, HOTSPUR_UNIQUE_(hotspur_zone_))
/* A task that follows no block. Each end closes the latest begin of its thread or fiber. */
#define HOTSPUR_BEGIN(name) HOTSPUR_AT_(name, begin(&hotspur_site_))
#define HOTSPUR_BEGIN_TEXT(text) HOTSPUR_AT_("", begin_text(&hotspur_site_, text))
#define HOTSPUR_END() HOTSPUR_AT_("", end(&hotspur_site_))

/* Metadata for the innermost open task: a number of any type, or a text. */
#define HOTSPUR_VALUE(key, number) HOTSPUR_NUMBER_(key, HOTSPUR_AS_VALUE_, number)
#define HOTSPUR_TEXT(key, text) HOTSPUR_AT_(key, value_text(&hotspur_site_, text))

/* Ends the series' current frame, if it has one, and begins the next. */
#define HOTSPUR_FRAME(series) HOTSPUR_AT_(series, frame(&hotspur_site_, HOTSPUR_FRAME_NEXT_))
/* For frames with gaps between them. */
#define HOTSPUR_FRAME_BEGIN(series) HOTSPUR_AT_(series, frame(&hotspur_site_, HOTSPUR_FRAME_BEGIN_))
#define HOTSPUR_FRAME_END(series) HOTSPUR_AT_(series, frame(&hotspur_site_, HOTSPUR_FRAME_END_))

/* An instant. */
#define HOTSPUR_MARKER(name) HOTSPUR_AT_(name, marker(&hotspur_site_))
/* A counter's new value, or a number to add to it. */
#define HOTSPUR_COUNTER(name, number) HOTSPUR_NUMBER_(name, HOTSPUR_AS_COUNTER_, number)
#define HOTSPUR_COUNTER_ADD(name, delta) HOTSPUR_NUMBER_(name, HOTSPUR_AS_DELTA_, delta)

/* The thread runs the fiber of that name, until it enters another or leaves. */
#define HOTSPUR_FIBER_ENTER(text) HOTSPUR_CALL_(fiber(text))
#define HOTSPUR_FIBER_LEAVE() HOTSPUR_CALL_(fiber(HOTSPUR_NULL_))

#define HOTSPUR_THREAD_NAME(text) HOTSPUR_CALL_(thread_name(text))
/* These act on the whole recording. */
#define HOTSPUR_PAUSE() HOTSPUR_CALL_(set_paused(1))
#define HOTSPUR_RESUME() HOTSPUR_CALL_(set_paused(0))

/* All that follows is private. Programs carry it in their binaries, so a change to the structs
 * needs a new name in place of hotspur_agent_1. */

#ifndef HOTSPUR_DOMAIN
#define HOTSPUR_DOMAIN "default"
#endif

#ifdef __cplusplus
#define HOTSPUR_NULL_ nullptr
#define HOTSPUR_CAST_(type, value) static_cast<type>(value)
#else
#define HOTSPUR_NULL_ 0
#define HOTSPUR_CAST_(type, value) ((type)(value))
#endif

#define HOTSPUR_JOIN_(a, b) a##b
#define HOTSPUR_EXPAND_AND_JOIN_(a, b) HOTSPUR_JOIN_(a, b)
#define HOTSPUR_UNIQUE_(prefix) HOTSPUR_EXPAND_AND_JOIN_(prefix, __COUNTER__)

enum {
    HOTSPUR_AS_VALUE_,
    HOTSPUR_AS_COUNTER_,
    HOTSPUR_AS_DELTA_
};
enum {
    HOTSPUR_FRAME_NEXT_,
    HOTSPUR_FRAME_BEGIN_,
    HOTSPUR_FRAME_END_
};

/* One use of a macro. The agent notes the ids of its texts in `ids`. */
struct hotspur_site {
    const char *name, *domain;
    unsigned long long ids;
};

struct hotspur_agent {
    void (*begin)(struct hotspur_site *site);
    void (*begin_text)(struct hotspur_site *site, const char *text);
    void (*end)(struct hotspur_site *site);
    void (*signed_number)(struct hotspur_site *site, int use, long long number);
    void (*unsigned_number)(struct hotspur_site *site, int use, unsigned long long number);
    void (*real_number)(struct hotspur_site *site, int use, double number, int is_float);
    void (*value_text)(struct hotspur_site *site, const char *text);
    void (*frame)(struct hotspur_site *site, int step);
    void (*marker)(struct hotspur_site *site);
    void (*fiber)(const char *text);
    void (*thread_name)(const char *text);
    void (*set_paused)(int is_paused);
};

#if defined(__GNUC__) || defined(__clang__)
#define HOTSPUR_HAS_ATTRIBUTES_
#define HOTSPUR_COLD_ __attribute__((noinline, cold, unused)) static
/* Artificial, so that a profile shows the user's own line. */
#define HOTSPUR_INLINE_ __attribute__((always_inline, artificial, unused)) static __inline__
#define HOTSPUR_LIKELY_(condition) __builtin_expect(condition, 1)
#define HOTSPUR_LOAD_(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define HOTSPUR_PEEK_(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define HOTSPUR_STORE_(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
/* `value`, in the type of `+number`. Neither of the two forms evaluates the number. */
#define HOTSPUR_LIKE_(number, value) HOTSPUR_CAST_(__typeof__(+(number)), value)
#else
#define HOTSPUR_COLD_ __declspec(noinline) static __inline
#define HOTSPUR_INLINE_ static __forceinline
#define HOTSPUR_LIKELY_(condition) (condition)
/* The variables are volatile, which orders them for MSVC on x64. */
#define HOTSPUR_LOAD_(variable) (variable)
#define HOTSPUR_PEEK_(variable) (variable)
#define HOTSPUR_STORE_(variable, value) ((variable) = (value))
#define HOTSPUR_LIKE_(number, value) ((0 ? +(number) : 0) + (value))
#endif

#if !defined(HOTSPUR_DISABLE) && defined(__GNUC__) && defined(__linux__) && defined(__LP64__) && \
    defined(__x86_64__)
#define HOTSPUR_IS_ON_

#ifdef __cplusplus
extern "C" {
#endif

/* Under other names, these need no header and no feature macro. Being weak, they need no -ldl. */
char *hotspur_getenv_(const char *name) __asm__("secure_getenv") __attribute__((weak));
void *hotspur_dlopen_(const char *path, int flags) __asm__("dlopen") __attribute__((weak));
void *hotspur_dlsym_(void *library, const char *name) __asm__("dlsym") __attribute__((weak));
int *hotspur_errno_(void) __asm__("__errno_location");

/* One of each in an executable or shared library, however many of its files include this. */
extern const struct hotspur_agent *hotspur_agent_;
extern int hotspur_is_off_;
__attribute__((weak, visibility("hidden"))) const struct hotspur_agent *hotspur_agent_;
__attribute__((weak, visibility("hidden"))) int hotspur_is_off_;

#ifdef __cplusplus
}
#endif

HOTSPUR_COLD_ const struct hotspur_agent *hotspur_load_(void)
{
    const int rtld_now = 2, saved_errno = *hotspur_errno_();
    const char *path = hotspur_getenv_ ? hotspur_getenv_("HOTSPUR_AGENT") : HOTSPUR_NULL_;
    void *library = path && hotspur_dlopen_ ? hotspur_dlopen_(path, rtld_now) : HOTSPUR_NULL_;
    const struct hotspur_agent *agent =
        HOTSPUR_CAST_(const struct hotspur_agent *,
                      library ? hotspur_dlsym_(library, "hotspur_agent_1") : HOTSPUR_NULL_);
    HOTSPUR_STORE_(hotspur_agent_, agent);
    HOTSPUR_STORE_(hotspur_is_off_, !agent);
    *hotspur_errno_() = saved_errno;
    return agent;
}

#elif !defined(HOTSPUR_DISABLE) && defined(_WIN64) && (defined(_M_X64) || defined(__x86_64__))
#define HOTSPUR_IS_ON_

#ifdef __cplusplus
extern "C" {
#endif

/* As windows.h has them, which need not be included, but may be before or after this. */
struct HINSTANCE__;
typedef long long (*hotspur_procedure_)(void);
__declspec(dllimport) unsigned long GetEnvironmentVariableA(const char *, char *, unsigned long);
__declspec(dllimport) struct HINSTANCE__ *LoadLibraryA(const char *);
__declspec(dllimport) hotspur_procedure_ GetProcAddress(struct HINSTANCE__ *, const char *);
__declspec(dllimport) unsigned long GetLastError(void);
__declspec(dllimport) void SetLastError(unsigned long);

/* One of each in an executable or DLL, however many of its files include this. */
extern const struct hotspur_agent *volatile hotspur_agent_;
extern volatile int hotspur_is_off_;
__declspec(selectany) const struct hotspur_agent *volatile hotspur_agent_ = HOTSPUR_NULL_;
__declspec(selectany) volatile int hotspur_is_off_ = 0;

#ifdef __cplusplus
}
#endif

HOTSPUR_COLD_ const struct hotspur_agent *hotspur_load_(void)
{
    char path[1024];
    const unsigned long saved_error = GetLastError();
    const unsigned long length = GetEnvironmentVariableA("HOTSPUR_AGENT", path, sizeof path);
    struct HINSTANCE__ *library =
        length && length < sizeof path ? LoadLibraryA(path) : HOTSPUR_NULL_;
    union {
        hotspur_procedure_ procedure;
        const struct hotspur_agent *agent;
    } found = {library ? GetProcAddress(library, "hotspur_agent_1") : HOTSPUR_NULL_};
    HOTSPUR_STORE_(hotspur_agent_, found.agent);
    HOTSPUR_STORE_(hotspur_is_off_, !found.agent);
    SetLastError(saved_error);
    return found.agent;
}

#endif

#ifdef HOTSPUR_IS_ON_

HOTSPUR_INLINE_ const struct hotspur_agent *hotspur_find_(void)
{
    const struct hotspur_agent *agent;
    if (HOTSPUR_LIKELY_(HOTSPUR_PEEK_(hotspur_is_off_)))
        return HOTSPUR_NULL_;
    agent = HOTSPUR_LOAD_(hotspur_agent_);
    return agent ? agent : hotspur_load_();
}

HOTSPUR_INLINE_ struct hotspur_site *hotspur_zone_begin_(struct hotspur_site *site)
{
    const struct hotspur_agent *agent = hotspur_find_();
    if (!agent)
        return HOTSPUR_NULL_;
    agent->begin(site);
    return site;
}

HOTSPUR_INLINE_ void hotspur_zone_end_(struct hotspur_site *const *site)
{
    if (*site)
        HOTSPUR_PEEK_(hotspur_agent_)->end(*site);
}

#if defined(HOTSPUR_HAS_ATTRIBUTES_)
#define HOTSPUR_HOLD_(zone, site) \
    struct hotspur_site *const zone __attribute__((cleanup(hotspur_zone_end_), unused)) = site
#elif defined(__cplusplus)
namespace
{
struct hotspur_zone_ {
    struct hotspur_site *site;
    ~hotspur_zone_()
    {
        hotspur_zone_end_(&site);
    }
};
} /* namespace */
#define HOTSPUR_HOLD_(zone, site) const hotspur_zone_ zone = {site}
#else
#define HOTSPUR_HOLD_(zone, site) int zone = in_C_MSVC_needs_HOTSPUR_BEGIN_and_HOTSPUR_END
#endif

#define HOTSPUR_ZONE_(name, zone)                                                                 \
    static struct hotspur_site HOTSPUR_EXPAND_AND_JOIN_(zone, _site) = {name, HOTSPUR_DOMAIN, 0}; \
    HOTSPUR_HOLD_(zone, hotspur_zone_begin_(&HOTSPUR_EXPAND_AND_JOIN_(zone, _site)))

#define HOTSPUR_FIND_() hotspur_find_()

#else

#define HOTSPUR_ZONE_(name, zone) (void)(name)
#define HOTSPUR_FIND_() HOTSPUR_NULL_

#endif

#define HOTSPUR_CALL_(call)                                                 \
    do {                                                                    \
        const struct hotspur_agent *const hotspur_found_ = HOTSPUR_FIND_(); \
        if (hotspur_found_)                                                 \
            hotspur_found_->call;                                           \
    } while (0)

#define HOTSPUR_AT_(name, call)                                                  \
    do {                                                                         \
        static struct hotspur_site hotspur_site_ = {"" name, HOTSPUR_DOMAIN, 0}; \
        HOTSPUR_CALL_(call);                                                     \
    } while (0)

/* The type of `+number` picks the call; the number itself is evaluated once. */
#define HOTSPUR_NUMBER_(name, use, number)                                                     \
    do {                                                                                       \
        if (HOTSPUR_LIKE_(number, 1) / 2 > 0)                                                  \
            HOTSPUR_AT_(name, real_number(&hotspur_site_, use, HOTSPUR_CAST_(double, number),  \
                                          sizeof(+(number)) < sizeof(double)));                \
        else if (HOTSPUR_LIKE_(number, -1) > 0)                                                \
            HOTSPUR_AT_(name, unsigned_number(&hotspur_site_, use,                             \
                                              HOTSPUR_CAST_(unsigned long long, number)));     \
        else                                                                                   \
            HOTSPUR_AT_(name,                                                                  \
                        signed_number(&hotspur_site_, use, HOTSPUR_CAST_(long long, number))); \
    } while (0)

#endif
