/* Matrix helpers for C, written for complex entries. The printer derives the real versions by
 * dropping "complex", conj and creal. Each paragraph is one definition. If memory runs out, every
 * later result is empty. */

/* Entries are stored row by row. */
typedef struct ee_matrix {
    size_t rows, cols;
    double complex *at;
} ee_matrix;

typedef struct ee_factors { ee_matrix part[2]; } ee_factors;

static ee_matrix ee_view(const double complex *entries, size_t rows, size_t cols)
{
    return (ee_matrix){rows, cols, (double complex *)entries};
}

static void ee_store(ee_matrix a, double complex *out)
{
    if (a.at) memmove(out, a.at, a.rows * a.cols * sizeof *out);
}

static ee_matrix ee_zeros(ee_pool *pool, size_t rows, size_t cols)
{
    double complex *at = ee_take(pool, rows * cols * (sizeof *at / sizeof(double)));
    return (ee_matrix){at ? rows : 0, at ? cols : 0, at};
}

static ee_matrix ee_fill(ee_pool *pool, double rows, double cols, double complex value)
{
    ee_matrix out = ee_zeros(pool, (size_t)rows, (size_t)cols);
    for (size_t i = 0; i < out.rows * out.cols; i++) out.at[i] = value;
    return out;
}

static void ee_place(ee_matrix out, ee_matrix a, size_t top, size_t left, double complex scale)
{
    for (size_t i = 0; out.at && i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            out.at[(top + i) * out.cols + left + j] = scale * a.at[i * a.cols + j];
}

static ee_matrix ee_scale(ee_pool *pool, double complex scalar, ee_matrix a)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols);
    ee_place(out, a, 0, 0, scalar);
    return out;
}

static ee_matrix ee_plus(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols);
    for (size_t i = 0; i < out.rows * out.cols; i++) out.at[i] = a.at[i] + b.at[i];
    return out;
}

static ee_matrix ee_subtract(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols);
    for (size_t i = 0; i < out.rows * out.cols; i++) out.at[i] = a.at[i] - b.at[i];
    return out;
}

static ee_matrix ee_hadamard(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols);
    for (size_t i = 0; i < out.rows * out.cols; i++) out.at[i] = a.at[i] * b.at[i];
    return out;
}

static ee_matrix ee_conjugate(ee_pool *pool, ee_matrix a)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols);
    for (size_t i = 0; i < out.rows * out.cols; i++) out.at[i] = conj(a.at[i]);
    return out;
}

static ee_matrix ee_adjoint(ee_pool *pool, ee_matrix a)
{
    ee_matrix out = ee_zeros(pool, a.cols, a.rows);
    for (size_t i = 0; i < out.cols; i++)
        for (size_t j = 0; j < out.rows; j++) out.at[j * a.rows + i] = conj(a.at[i * a.cols + j]);
    return out;
}

static ee_matrix ee_diag(ee_pool *pool, ee_matrix column)
{
    ee_matrix out = ee_zeros(pool, column.rows, column.rows);
    for (size_t i = 0; i < out.rows; i++) out.at[i * out.cols + i] = column.at[i];
    return out;
}

static ee_matrix ee_diagonal(ee_pool *pool, ee_matrix a)
{
    ee_matrix out = ee_zeros(pool, a.rows, 1);
    for (size_t i = 0; i < out.rows; i++) out.at[i] = a.at[i * a.cols + i];
    return out;
}

static ee_matrix ee_block(ee_pool *pool, ee_matrix a, double top, double bottom, double left,
                          double right)
{
    ee_matrix out = ee_zeros(pool, (size_t)(bottom - top), (size_t)(right - left));
    for (size_t i = 0; i < out.rows; i++)
        for (size_t j = 0; j < out.cols; j++)
            out.at[i * out.cols + j] = a.at[((size_t)top + i) * a.cols + (size_t)left + j];
    return out;
}

static ee_matrix ee_beside(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows, a.cols + b.cols);
    ee_place(out, a, 0, 0, 1);
    ee_place(out, b, 0, a.cols, 1);
    return out;
}

static ee_matrix ee_above(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows + b.rows, a.cols);
    ee_place(out, a, 0, 0, 1);
    ee_place(out, b, a.rows, 0, 1);
    return out;
}

static ee_matrix ee_kron(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows * b.rows, a.cols * b.cols);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            ee_place(out, b, i * b.rows, j * b.cols, a.at[i * a.cols + j]);
    return out;
}

/* x -= scale y. */
static void ee_deduct(double complex *x, double complex scale, const double complex *y, size_t n)
{
    for (size_t i = 0; i < n; i++) x[i] -= scale * y[i];
}

/* x' y, in four running sums, which is quicker than one and rounds less. */
static double complex ee_dot(const double complex *x, const double complex *y, size_t n)
{
    double complex sums[4] = {0, 0, 0, 0};
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (size_t k = 0; k < 4; k++) sums[k] += conj(x[i + k]) * y[i + k];
    for (; i < n; i++) sums[0] += conj(x[i]) * y[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static ee_matrix ee_matmul(ee_pool *pool, ee_matrix a, ee_matrix b)
{
    ee_matrix out = ee_zeros(pool, a.rows, b.cols);
    for (size_t i = 0; i < out.rows; i++)
        for (size_t k = 0; k < a.cols; k++)
            ee_deduct(out.at + i * b.cols, -a.at[i * a.cols + k], b.at + k * b.cols, b.cols);
    return out;
}

static double complex ee_trace(ee_matrix a)
{
    double complex total = 0;
    for (size_t i = 0; i < a.rows; i++) total += a.at[i * a.cols + i];
    return total;
}

/* The trace of a' b. */
static double complex ee_inner(ee_matrix a, ee_matrix b)
{
    return ee_dot(a.at, b.at, b.at ? a.rows * a.cols : 0);
}

static double ee_sum_squares(ee_matrix a)
{
    return creal(ee_inner(a, a));
}

static double ee_corner(ee_matrix a)
{
    return a.at ? creal(a.at[0]) : NAN;
}

static double ee_log_diagonal(ee_matrix a)
{
    double total = 0;
    for (size_t i = 0; i < a.rows; i++) total += log(cabs(a.at[i * a.cols + i]));
    return total;
}

/* The largest entry of a - a', as a share of the largest entry of a. */
static double ee_asymmetry(ee_matrix a)
{
    double worst = 0, largest = 0;
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            worst = ee_max(worst, cabs(a.at[i * a.cols + j] - conj(a.at[j * a.cols + i])));
            largest = ee_max(largest, cabs(a.at[i * a.cols + j]));
        }
    return largest > 0 ? worst / largest : worst;
}

/* Factor a + boost diag(a), unless some pivot is no more than `slack` of its entry. */
static int ee_try_cholesky(ee_matrix a, ee_matrix lower, double boost, double slack)
{
    const size_t n = lower.rows;
    for (size_t j = 0; j < n; j++) {
        const double complex *row = lower.at + j * n;
        const double entry = creal(a.at[j * n + j]);
        const double pivot = entry + boost * (fabs(entry) + 1e-290) - creal(ee_dot(row, row, j));
        const double root = sqrt(pivot);
        if (pivot <= slack * fabs(entry)) return 0;
        lower.at[j * n + j] = root;
        for (size_t i = j + 1; i < n; i++) {
            const double complex mean = 0.5 * a.at[i * n + j] + 0.5 * conj(a.at[j * n + i]);
            lower.at[i * n + j] = (mean - ee_dot(row, lower.at + i * n, j)) / root;
        }
    }
    return 1;
}

/* L with L L' = a; or I with -1 in its corner if a is singular, and -2 if it is indefinite. */
static ee_matrix ee_cholesky(ee_pool *pool, ee_matrix a)
{
    ee_matrix lower = ee_zeros(pool, a.rows, a.rows);
    const double slack = 4 * 0x1p-52 * (double)a.rows;
    if (!ee_try_cholesky(a, lower, 0, slack)) {
        const int code = ee_try_cholesky(a, lower, 16 * slack, 0) ? -1 : -2;
        for (size_t i = 0; i < a.rows * a.rows; i++) lower.at[i] = i % (a.rows + 1) == 0;
        lower.at[0] = code;
    }
    return lower;
}

static ee_matrix ee_solve_lower(ee_pool *pool, ee_matrix lower, ee_matrix b)
{
    ee_matrix x = ee_scale(pool, 1, b);
    for (size_t i = 0; i < x.rows; i++) {
        const double complex *row = lower.at + i * x.rows;
        for (size_t k = 0; k < i; k++) ee_deduct(x.at + i * x.cols, row[k], x.at + k * x.cols, x.cols);
        for (size_t j = 0; j < x.cols; j++) x.at[i * x.cols + j] /= row[i];
    }
    return x;
}

/* Solve L' x = b. */
static ee_matrix ee_solve_upper(ee_pool *pool, ee_matrix lower, ee_matrix b)
{
    ee_matrix x = ee_scale(pool, 1, b);
    for (size_t i = x.rows; i-- > 0;) {
        const double complex *row = lower.at + i * x.rows;
        for (size_t j = 0; j < x.cols; j++) x.at[i * x.cols + j] /= conj(row[i]);
        for (size_t k = 0; k < i; k++)
            ee_deduct(x.at + k * x.cols, conj(row[k]), x.at + i * x.cols, x.cols);
    }
    return x;
}

/* Q and R' with a = Q R, by Householder reflections of the conjugated columns. */
static ee_factors ee_qr(ee_pool *pool, ee_matrix a)
{
    const size_t m = a.rows, rank = m < a.cols ? m : a.cols;
    ee_matrix columns = ee_adjoint(pool, a), lower = ee_zeros(pool, a.cols, rank);
    ee_matrix q = ee_zeros(pool, rank, m), scales = ee_zeros(pool, rank, 1);
    for (size_t k = 0; k < scales.rows; k++) {
        double complex *v = columns.at + k * m + k;
        double largest = 0;
        for (size_t i = 0; i < m - k; i++) largest = ee_max(largest, cabs(v[i]));
        if (largest != 0) {
            for (size_t i = 0; i < m - k; i++) v[i] /= largest;
            const double norm = sqrt(creal(ee_dot(v, v, m - k))), size = cabs(v[0]);
            const double complex head = size != 0 ? norm * (v[0] / size) : norm;
            scales.at[k] = 1 / (norm * (norm + size));
            v[0] += head;
            lower.at[k * rank + k] = -head * largest;
        }
        for (size_t j = k + 1; j < a.cols; j++) {
            double complex *x = columns.at + j * m + k;
            ee_deduct(x, scales.at[k] * ee_dot(v, x, m - k), v, m - k);
            lower.at[j * rank + k] = x[0];
        }
    }
    for (size_t j = 0; j < scales.rows; j++) {
        q.at[j * m + j] = 1;
        for (size_t k = j + 1; k-- > 0;) {
            double complex *v = columns.at + k * m + k, *x = q.at + j * m + k;
            ee_deduct(x, scales.at[k] * ee_dot(v, x, m - k), v, m - k);
        }
    }
    return (ee_factors){{ee_adjoint(pool, q), lower}};
}

/* Whether some column of Q R is, to rounding, a combination of those before it. */
static int ee_is_deficient(ee_matrix lower, double rows)
{
    const size_t n = lower.rows;
    const double slack = 16 * 0x1p-52 * sqrt(rows * (double)n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            if (cabs(lower.at[i * n + i]) <= slack * cabs(lower.at[i * n + j])) return 1;
    return 0;
}

static void ee_swap_rows(ee_matrix a, size_t i, size_t k)
{
    for (size_t j = 0; j < a.cols; j++) {
        const double complex entry = a.at[i * a.cols + j];
        a.at[i * a.cols + j] = a.at[k * a.cols + j];
        a.at[k * a.cols + j] = entry;
    }
}

/* The packed factors, and the row that each row was swapped with. */
static ee_factors ee_lu(ee_pool *pool, ee_matrix a)
{
    ee_matrix packed = ee_scale(pool, 1, a), pivots = ee_zeros(pool, a.rows, 1);
    const size_t n = pivots.rows;
    for (size_t k = 0; k < n; k++) {
        const double complex *pivot = packed.at + k * n + k;
        size_t best = k;
        for (size_t i = k + 1; i < n; i++)
            if (cabs(packed.at[i * n + k]) > cabs(packed.at[best * n + k])) best = i;
        pivots.at[k] = (double)best;
        ee_swap_rows(packed, k, best);
        for (size_t i = k + 1; i < n && *pivot != 0; i++) {
            double complex *row = packed.at + i * n + k;
            row[0] /= *pivot;
            ee_deduct(row + 1, row[0], pivot + 1, n - k - 1);
        }
    }
    return (ee_factors){{packed, pivots}};
}

static ee_matrix ee_lu_solve(ee_pool *pool, ee_factors factors, ee_matrix b)
{
    const ee_matrix packed = factors.part[0], x = ee_scale(pool, 1, b);
    const size_t n = x.rows, width = x.cols;
    for (size_t i = 0; i < n; i++) {
        ee_swap_rows(x, i, (size_t)creal(factors.part[1].at[i]));
        for (size_t k = 0; k < i; k++)
            ee_deduct(x.at + i * width, packed.at[i * n + k], x.at + k * width, width);
    }
    for (size_t i = n; i-- > 0;) {
        for (size_t k = i + 1; k < n; k++)
            ee_deduct(x.at + i * width, packed.at[i * n + k], x.at + k * width, width);
        for (size_t j = 0; j < width; j++) x.at[i * width + j] /= packed.at[i * n + i];
    }
    return x;
}

static double complex ee_lu_sign(ee_factors factors)
{
    const size_t n = factors.part[1].rows;
    double complex sign = 1;
    for (size_t i = 0; i < n; i++) {
        const double complex pivot = factors.part[0].at[i * n + i];
        sign *= pivot != 0 ? pivot / cabs(pivot) : 0;
        if ((size_t)creal(factors.part[1].at[i]) != i) sign = -sign;
    }
    return sign;
}

static double ee_lu_log(ee_factors factors)
{
    return ee_log_diagonal(factors.part[0]);
}

/* tr(B^-1 A) - n - log det(B^-1 A), from the Cholesky factors; A - B is plus - minus.
 * With M M' = b^-1 A b'^-1, it is the sum of the squares below M's diagonal, and of d - log(1 + d)
 * for d = M[i][i]^2 - 1. Where it is small, M is found again from the exact difference. */
static double ee_divergence(ee_pool *pool, ee_matrix a, ee_matrix b, ee_matrix plus,
                            ee_matrix minus)
{
    const ee_matrix m = ee_scale(pool, 1, a);
    const size_t n = m.rows;
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        double complex *row = m.at + i * n;
        for (size_t k = 0; k < i; k++) ee_deduct(row, b.at[i * n + k], m.at + k * n, k + 1);
        for (size_t j = 0; j <= i; j++) row[j] /= b.at[i * n + i];
        const double pivot = cabs(row[i]);
        total += creal(ee_dot(row, row, i)) + ((pivot - 1) * (pivot + 1) - 2 * log(pivot));
    }
    if (!(total < ee_min(1e-3 * (double)n, 0.25) && ee_corner(a) > 0 && ee_corner(b) > 0))
        return total;
    const ee_matrix difference = ee_subtract(pool, plus, minus);
    const ee_matrix half = ee_adjoint(pool, ee_solve_lower(pool, b, difference));
    const ee_matrix excess = ee_solve_lower(pool, b, half), shifted = ee_scale(pool, 1, excess);
    if (pool->failed) return NAN;
    for (size_t i = 0; i < n; i++) shifted.at[i * n + i] += 1;
    ee_try_cholesky(shifted, m, 0, 0);
    total = 0;
    for (size_t i = 0; i < n; i++) {
        const double below = creal(ee_dot(m.at + i * n, m.at + i * n, i));
        total += below + ee_log1p_shortfall(creal(excess.at[i * n + i]) - below);
    }
    return total;
}
