/* Working memory for C. Each paragraph is one definition. */

/* The temporaries of one call: on the stack while they fit, then in a list of heap blocks. */
typedef struct ee_pool {
    double stack[2048];
    size_t used;
    void *heap;
    int failed;
} ee_pool;

static void ee_open(ee_pool *pool)
{
    pool->used = 0;
    pool->heap = NULL;
    pool->failed = 0;
}

/* Room for `count` doubles, all zero. Once this has failed, it gives NULL ever after. */
static void *ee_take(ee_pool *pool, size_t count)
{
    double *block;
    if (pool->failed) return NULL;
    if (count <= sizeof pool->stack / sizeof(double) - pool->used) {
        block = memset(pool->stack + pool->used, 0, count * sizeof(double));
        pool->used += count;
        return block;
    }
    block = calloc(count + 2, sizeof(double));
    pool->failed = !block;
    if (!block) return NULL;
    memcpy(block, &pool->heap, sizeof pool->heap);
    pool->heap = block;
    return block + 2;
}

/* Free the pool and pass the status on, or -1 if memory ran out. */
static int ee_close(ee_pool *pool, int status)
{
    while (pool->heap) {
        void *block = pool->heap;
        memcpy(&pool->heap, block, sizeof pool->heap);
        free(block);
    }
    return pool->failed ? -1 : status;
}
