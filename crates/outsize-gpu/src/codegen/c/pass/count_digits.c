/* Counts the digits in each chunk of each row. The `counts` lie by row, digit and chunk, which is
   the order that their elements will have. For each tile, it notes how many came `earlier` in the
   chunk. */

/* If digits are few, each has several tallies, so that fewer threads wait for one. */
#define TALLIES 256
#define COPIES (TALLIES / DIGITS)

COLLECTIVE void report(IN_SHARED const uint32* tallies, GLOBAL uint32* to, index stride) {
    BARRIER;
    NO_UNROLL for (int digit = THREAD; digit < DIGITS; digit += THREADS) {
        uint32 count = 0;
        EACH(copy, COPIES) count += tallies[digit * COPIES + copy];
        to[digit * stride] = count;
    }
    BARRIER;
}

KERNEL stage(SPAN(from), SPAN(counts), SPAN(earlier), uint64 guide,
    index works, index len, index chunks, index chunk, index shift) {
    SHARED uint32 tallies[TALLIES];
    SEEK(const $BITS, from);
    SEEK(uint32, counts);
    SEEK(uint32, earlier);
    const index tiles = (len + TILE - 1) / TILE;

    EACH_WORK {
        const index row = work / chunks, begin = work % chunks * chunk, end = least(begin + chunk, len);
        NO_UNROLL for (int tally = THREAD; tally < TALLIES; tally += THREADS) tallies[tally] = 0;
        NO_UNROLL for (index first = begin; first < end; first += TILE) {
            $BITS bits[ITEMS];
            EACH_ITEM_WITHIN(end - first, STRIPED(item)) bits[item] = (from + (row * len + first + THREAD))[item * THREADS];
            report(tallies, earlier + (row * tiles + first / TILE) * DIGITS, 1);
            EACH_ITEM_WITHIN(end - first, STRIPED(item)) {
                ATOMIC_ADD_32(&tallies[digit_of(bits[item], guide, shift) * COPIES + (uint32)THREAD % COPIES], 1u);
            }
        }
        report(tallies, counts + row * DIGITS * chunks + work % chunks, chunks);
    }
}
