/* A block takes a tile of THREADS x ITEMS elements at a time. */
#define TILE (THREADS * ITEMS)
#define EACH_ITEM EACH(item, ITEMS)
#define EACH_WORK NO_UNROLL for (index work = BLOCK; work < works; work += BLOCKS)
/* An item's place in the tile, if neighbouring threads hold neighbouring elements. */
#define STRIPED(item) ((item) * THREADS + THREAD)

/* The items whose `place` is one of the first `left`. Unrolled, it tests none in a whole tile. */
#define EACH_ITEM_WITHIN(left, place) EACH(is_cut, 2) if (is_cut == ((left) < TILE)) EACH_ITEM if (!is_cut || (place) < (left))

/* OpenCL cannot pass a pointer into the middle of a buffer, so a kernel has to SEEK it. */
#define SPAN(name) BUFFER(uint8) name##_buffer, uint64 name##_offset
#define PLACE(type, name) ((GLOBAL type*)(name##_buffer + name##_offset))
#define SEEK(type, name) GLOBAL type* const name = PLACE(type, name)

FUNCTION index least(index a, index b) { return a < b ? a : b; }

/* Turns each thread's `total` into the block's, and returns that of the threads before it. */
COLLECTIVE uint32 sum_before(uint32* total, IN_SHARED uint32* mailbox) {
    uint32 before = 0;
    UNROLL for (int distance = 1; distance < WARP; distance *= 2) {
        const uint32 other = SHUFFLE_XOR(*total, distance);
        if (THREAD & distance) before += other;
        *total += other;
    }
    /* Then up to 16 groups of `stride` threads become one. */
    UNROLL for (int stride = WARP; stride < THREADS; stride *= 16) {
        const int groups = least(THREADS / stride, 16), own = THREAD / stride % groups;
        BARRIER;
        mailbox[THREAD] = *total;
        BARRIER;
        *total = 0;
        EACH(group, groups) {
            const uint32 other = mailbox[THREAD + (group - own) * stride];
            if (group < own) before += other;
            *total += other;
        }
    }
    return before;
}

/* The sum of `len` counts, for every thread. */
COLLECTIVE uint32 sum_of(GLOBAL const uint32* counts, index len, IN_SHARED uint32* mailbox) {
    uint32 total = 0;
    UNROLL_4 for (index at = THREAD; at < len; at += THREADS) total += counts[at];
    sum_before(&total, mailbox);
    return total;
}
