/* Vectors that hold one item of a batch in each lane. Each paragraph is one definition. */

/* As many doubles as one register holds, and a truth value for each, as 0 or -1. EE_EACH lists a
 * macro's values for the even lanes. */
#if defined(__AVX512F__)
#define EE_WIDTH 8
#define EE_EACH(f) f(0), f(2), f(4), f(6)
#elif defined(__AVX__)
#define EE_WIDTH 4
#define EE_EACH(f) f(0), f(2)
#else
#define EE_WIDTH 2
#define EE_EACH(f) f(0)
#endif
typedef double ee_lanes __attribute__((vector_size(8 * EE_WIDTH)));
typedef int64_t ee_mask __attribute__((vector_size(8 * EE_WIDTH)));

static inline ee_lanes ee_splat(double x)
{
#define EE_TWICE(lane) x, x
    const ee_lanes all = {EE_EACH(EE_TWICE)};
    return all;
}

/* Transpose each 2 by 2 block of the two rows a and b. */
static inline void ee_interleave(ee_lanes *out, ee_lanes a, ee_lanes b)
{
#define EE_EVEN(lane) lane, EE_WIDTH + lane
#define EE_ODD(lane) lane + 1, EE_WIDTH + lane + 1
#ifdef __clang__
    out[0] = __builtin_shufflevector(a, b, EE_EACH(EE_EVEN));
    out[1] = __builtin_shufflevector(a, b, EE_EACH(EE_ODD));
#else
    const ee_mask even = {EE_EACH(EE_EVEN)}, odd = {EE_EACH(EE_ODD)};
    out[0] = __builtin_shuffle(a, b, even);
    out[1] = __builtin_shuffle(a, b, odd);
#endif
}

/* Entry k of each item goes to that item's lane of out[k]. Entries move in pairs. */
static inline void ee_load(ee_lanes *out, const double *first, size_t step, size_t count)
{
#define EE_PAIR(lane) at[lane * step], at[lane * step + 1]
#define EE_LAST(lane) at[lane * step], at[(lane + 1) * step]
    const double *at;
    for (size_t k = 0; k + 1 < count; k += 2) {
        at = first + k;
        const ee_lanes a = {EE_EACH(EE_PAIR)};
        at += step;
        const ee_lanes b = {EE_EACH(EE_PAIR)};
        ee_interleave(out + k, a, b);
    }
    at = first + count - 1;
    const ee_lanes last = {EE_EACH(EE_LAST)};
    if (count % 2) out[count - 1] = last;
}

/* The reverse, for items that lie end to end. */
static inline void ee_scatter(double *first, const ee_lanes *entries, size_t count)
{
    for (size_t k = 0; k + 1 < count; k += 2) {
        ee_lanes pairs[2];
        ee_interleave(pairs, entries[k], entries[k + 1]);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < EE_WIDTH; lane++)
            memcpy(first + lane * count + k, (double *)&pairs[lane % 2] + lane / 2 * 2, 16);
    }
    for (size_t lane = 0; count % 2 && lane < EE_WIDTH; lane++)
        first[lane * count + count - 1] = entries[count - 1][lane];
}

static inline ee_lanes ee_abs_lanes(ee_lanes x)
{
    return (ee_lanes)((ee_mask)x & INT64_MAX);
}

static inline ee_lanes ee_select_lanes(ee_mask is_first, ee_lanes first, ee_lanes second)
{
    return (ee_lanes)((is_first & (ee_mask)first) | (~is_first & (ee_mask)second));
}

static inline int ee_any_lane(ee_mask truths)
{
    const ee_lanes x = (ee_lanes)truths;
    int found = 0;
    for (size_t lane = 0; lane < EE_WIDTH; lane++) found |= x[lane] != 0;
    return found;
}
