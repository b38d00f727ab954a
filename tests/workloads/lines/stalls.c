/* stalls.c: loops whose slow instruction, and whose vector width, are known. */
#include <immintrin.h>
#include <string.h>

#include "../workload.h"

#define REPEAT for (double until = thread_seconds() + 0.12; thread_seconds() < until;)
#define AVX __attribute__((target("avx")))

enum {
    NODE_COUNT = 1 << 17,
    FLOAT_COUNT = 1024
};

static struct node {
    struct node *next;
    long padding[7];
} nodes[NODE_COUNT];

float a[FLOAT_COUNT], b[FLOAT_COUNT], c[FLOAT_COUNT];
static volatile long sink;

KEEP static long chase_counted(const struct node *node, long count)
{
    for (long i = 0; i < count; i++)
        node = node->next; /* counted load */
    return (long)node;
}

KEEP static long chase_around(const struct node *start)
{
    long count = 0;
    const struct node *node = start;
    do {
        node = node->next; /* around load */
        count++;
    } while (node != start);
    return count;
}

KEEP static void chase(void)
{
    /* This generator has a full period, so the nodes form one ring in a scattered order. */
    for (unsigned i = 0; i < NODE_COUNT; i++)
        nodes[i].next = &nodes[(i * 1664525 + 1013904223) % NODE_COUNT];
    REPEAT
    sink = chase_counted(nodes, NODE_COUNT);
    REPEAT
    sink = chase_around(nodes);
}

KEEP AVX static void avx_stream(int count)
{
    for (int i = 0; i < count; i += 8) { /* stream loop */
        __m256 x = _mm256_loadu_ps(a + i);
        __m256 y = _mm256_loadu_ps(b + i);
        __m256 z = _mm256_div_ps(_mm256_sqrt_ps(_mm256_div_ps(x, y)), y); /* stream slow */
        z = _mm256_mul_ps(z, x);
        _mm256_storeu_ps(c + i, z);
    }
}

KEEP AVX static void avx_chain(int count)
{
    __m256 quotient = _mm256_set1_ps(1), sum = quotient;
    for (int i = 0; i < count; i += 8) {
        __m256 x = _mm256_loadu_ps(a + i);
        quotient = _mm256_div_ps(x, quotient); /* chain slow */
        sum = _mm256_add_ps(sum, x);
    }
    _mm256_storeu_ps(c, _mm256_add_ps(sum, quotient));
}

KEEP static void avx(void)
{
    for (int i = 0; i < FLOAT_COUNT; i++)
        a[i] = b[i] = 1.5F;
    REPEAT
    for (int i = 0; i < 1000; i++)
        avx_stream(FLOAT_COUNT);
    REPEAT
    for (int i = 0; i < 1000; i++)
        avx_chain(FLOAT_COUNT);
}

KEEP static float scalar_nest(int row_count, int count)
{
    float sum = 1;
    for (int row = 0; row < row_count; row++) { /* outer loop */
        for (int i = 0; i < count; i++)         /* inner loop */
            sum = sum * 0.5F + a[i];
    }
    return sum;
}

KEEP static long interpret(const unsigned char *code, long count)
{
    unsigned long value = 1;
    for (long i = 0; i < count; i++) { /* switch loop */
        switch (code[i % 8]) {
        case 0:
            value *= 77;
            break;
        case 1:
            value ^= value >> 3;
            break;
        case 2:
            sink = (long)value;
            break;
        case 3:
            value += sink;
            break;
        case 4:
            value /= i + 3;
            break;
        case 5:
            value = ~value;
            break;
        default:
            value += 9;
        }
    }
    return (long)value;
}

KEEP static void scalar(void)
{
    static const unsigned char code[] = {0, 1, 2, 3, 4, 5, 6, 0};
    REPEAT
    sink = (long)scalar_nest(300, FLOAT_COUNT);
    REPEAT
    sink = interpret(code, 300000);
}

int main(int argc, char **argv)
{
    SCENARIO(chase);
    SCENARIO(avx);
    SCENARIO(scalar);
    return 0;
}
