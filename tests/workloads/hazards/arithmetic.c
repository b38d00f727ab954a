/* arithmetic.c: runs each integer instruction that the emulator computes, in each size, on changing
 * operands, and copies the flags that it defines into a register. It never ends. */
#include <stdint.h>

#define ZERO "sete %%r8b;"
#define CARRY "setc %%r8b;"
#define BOTH "setbe %%r8b;" CARRY ZERO
#define SHIFTED BOTH "sets %%r8b; setp %%r8b;"
#define ALL SHIFTED "seto %%r8b; setl %%r8b; setg %%r8b;"

/* The operands are rax, rbx and rdx, and rsi points at memory. cl is 1 to 7. */
#define RUN(text)                                                                      \
    do {                                                                               \
        uint64_t a = next(&state), b = next(&state), d = a ^ state, c = 1 + state % 7; \
        __asm__ volatile("cmp %%rdx, %%rbx;" text                                      \
                         : "+a"(a), "+b"(b), "+c"(c), "+d"(d)                          \
                         : "S"(memory)                                                 \
                         : "r8", "rdi", "cc", "memory");                               \
    } while (0)

#define WIDE(name, flags)             \
    RUN(name " %%bx, %%ax;" flags);   \
    RUN(name " %%ebx, %%eax;" flags); \
    RUN(name " (%%rsi), %%rax;" flags)
#define PAIR(name, flags)                                      \
    RUN(name " %%bh, %%al;" flags);                            \
    RUN(name "l $-77, 4(%%rsi);" flags "mov (%%rsi), %%rax;"); \
    WIDE(name, flags)
#define ONE(name, flags)       \
    RUN(name " %%ax;" flags);  \
    RUN(name " %%ebx;" flags); \
    RUN(name " %%rbx;" flags)
#define SHIFT(name, flags)           \
    RUN(name " %%cl, %%ah;" flags);  \
    RUN(name " $13, %%eax;" flags);  \
    RUN(name " %%cl, %%rax;" flags); \
    RUN(name "w $1, (%%rsi);" flags)

/* Often a value at an edge. */
static inline uint64_t next(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint64_t)((int64_t)*state >> (*state >> 20 & 63));
}

int main(void)
{
    static uint64_t memory[8];
    int has_bmi = __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    for (uint64_t state = 1;;) {
        PAIR("add", ALL);
        PAIR("adc", ALL);
        PAIR("sub", ALL);
        PAIR("sbb", ALL);
        PAIR("cmp", ALL);
        PAIR("and", ALL);
        PAIR("or", ALL);
        PAIR("xor", ALL);
        PAIR("test", ALL);
        PAIR("mov", ALL);
        ONE("inc", ALL);
        ONE("dec", ALL);
        ONE("neg", ALL);
        ONE("not", ALL);
        ONE("mul", CARRY);
        ONE("imul", CARRY);
        WIDE("imul", CARRY);
        WIDE("xchg", "");
        WIDE("cmovl", "");
        WIDE("cmovae", "");
        WIDE("popcnt", BOTH);
        SHIFT("shl", SHIFTED);
        SHIFT("shr", SHIFTED);
        SHIFT("sar", SHIFTED);
        SHIFT("rol", "");
        SHIFT("ror", "");
        RUN("or $2, %%ebx; bsf %%ebx, %%eax;" ZERO "bsr %%rbx, %%rdx;" ZERO);
        RUN("imul $-9, %%ebx, %%eax;" CARRY "sbb %%edx, %%edx;" ALL "xor %%ebx, %%ebx;" ALL);
        RUN("movzbl %%bh, %%eax; movswq %%bx, %%rdx; movslq (%%rsi), %%rbx; cwtl; cltq; cltd; "
            "cqto;");
        RUN("lea -8(%%rax,%%rbx,4), %%edx; lea 3(%%eax,%%ebx), %%rdx; bswap %%eax; bswap %%rbx;");
        RUN("bt %%ebx, %%eax;" CARRY "btq $35, (%%rsi);" CARRY);
        RUN("xor %%edx, %%edx; or $1, %%ebx; div %%ebx; cqto; neg %%rcx; idiv %%rcx;");
        RUN("cltd; idiv %%ecx;");
        RUN("lock xadd %%ebx, (%%rsi);" ALL "lock cmpxchg %%rdx, (%%rsi);" ALL
            "lock cmpxchg %%rbx, (%%rsi);" ALL "mov (%%rsi), %%rdx;");
        RUN("sub $128, %%rsp; push $-3; push (%%rsi); pop %%rax; pop %%rbx; add $128, %%rsp;");
        RUN("lea 16(%%rsi), %%rdi; rep stosb; mov $3, %%ecx; rep movsw; sub $6, %%rsi;");
        if (!has_bmi)
            continue;
        WIDE("tzcnt", BOTH);
        WIDE("lzcnt", BOTH);
        RUN("andn %%eax, %%ebx, %%edx;" BOTH "blsr %%rax, %%rdx;" BOTH);
        RUN("bzhi %%rax, %%rbx, %%rdx;" BOTH "bzhi %%ecx, %%ebx, %%edx;" BOTH);
        RUN("shlx %%eax, %%ebx, %%edx; sarx %%rax, %%rbx, %%rdx; shrx %%rax, %%rbx, %%rdx;" ALL);
        RUN("rorx $9, %%ebx, %%eax; mulx %%rbx, %%rax, %%rcx; mulx %%ebx, %%eax, %%ecx;" ALL);
        RUN("movbe (%%rsi), %%eax; movbe %%bx, (%%rsi); mov (%%rsi), %%rax;");
    }
}
