/* Vectors that hold one item of a batch in each lane. Each paragraph is one definition. */

/* As many doubles as one register holds, and a truth value for each, as 0 or -1. */
#if defined(__AVX512F__)
#define EE_WIDTH 8
#elif defined(__AVX__)
#define EE_WIDTH 4
#else
#define EE_WIDTH 2
#endif
typedef double ee_lanes __attribute__((vector_size(8 * EE_WIDTH)));
typedef int64_t ee_mask __attribute__((vector_size(8 * EE_WIDTH)));

static inline ee_lanes ee_load(const double *first, size_t step)
{
#if EE_WIDTH == 8
    const ee_lanes x = {first[0], first[step], first[2 * step], first[3 * step],
                        first[4 * step], first[5 * step], first[6 * step], first[7 * step]};
#elif EE_WIDTH == 4
    const ee_lanes x = {first[0], first[step], first[2 * step], first[3 * step]};
#else
    const ee_lanes x = {first[0], first[step]};
#endif
    return x;
}

static inline ee_lanes ee_splat(double x)
{
    return ee_load(&x, 0);
}

static inline void ee_scatter(double *first, size_t step, ee_lanes x)
{
    for (size_t lane = 0; lane < EE_WIDTH; lane++) first[lane * step] = x[lane];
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
