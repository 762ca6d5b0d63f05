/* Matrices and working memory for C. Each paragraph is one definition. The printer derives a complex
 * version, with the suffix _z, of each that mentions ee_matrix. */

/* Entries are stored row by row. */
typedef struct ee_matrix {
    size_t rows, cols;
    double *at;
} ee_matrix;

typedef struct ee_factors { ee_matrix part[2]; } ee_factors;

static inline ee_factors ee_factors_of(ee_matrix first, ee_matrix second)
{
    const ee_factors both = {{first, second}};
    return both;
}

static inline ee_matrix ee_view(const double *entries, size_t rows, size_t cols)
{
    const ee_matrix view = {rows, cols, (double *)entries};
    return view;
}

static inline void ee_store(ee_matrix a, double *out)
{
    for (size_t i = 0; a.at && i < a.rows * a.cols; i++) out[i] = a.at[i];
}

static inline ee_matrix ee_zeros(ee_pool *pool, size_t rows, size_t cols)
{
    return ee_view((double *)ee_take(pool, rows * cols * sizeof(double)), rows, cols);
}

/* The temporaries of one call: on the stack while they fit, then in a list of heap blocks. */
typedef struct ee_pool {
    double stack[2048];
    size_t used;
    void *heap;
    int failed;
} ee_pool;

static inline void ee_open(ee_pool *pool)
{
    pool->used = 0;
    pool->heap = NULL;
    pool->failed = 0;
}

/* Room for this many bytes, all zero. Once this has failed, it gives NULL ever after. */
static inline void *ee_take(ee_pool *pool, size_t bytes)
{
    char *block = (char *)pool->stack + pool->used;
    if (pool->failed) return NULL;
    if (bytes <= sizeof pool->stack - pool->used) {
        pool->used += bytes;
        return memset(block, 0, bytes);
    }
    block = (char *)calloc(bytes + 16, 1);
    pool->failed = !block;
    if (!block) return NULL;
    memcpy(block, &pool->heap, sizeof pool->heap);
    pool->heap = block;
    return block + 16;
}

/* Free the pool and pass the status on, or -1 if memory ran out. */
static inline int ee_close(ee_pool *pool, int status)
{
    while (pool->heap) {
        void *block = pool->heap;
        memcpy(&pool->heap, block, sizeof pool->heap);
        free(block);
    }
    return pool->failed ? -1 : status;
}
