/* Counts the digits in each chunk of each row. The counts lie by row, digit and chunk, which is
   the order that their elements will have. */

/* Threads share out several tallies of each digit, so that fewer of them wait for one. */
#define COPIES 8

KERNEL stage(SPAN(const $BITS, from), SPAN(uint32, counts), uint64 guide,
    index works, index len, index splits, index chunk, index shift) {
    SHARED uint32 tallies[DIGITS * COPIES];
    SEEK(from);
    SEEK(counts);

    EACH_WORK {
        const index row = work / splits, split = work % splits;
        const index begin = row * len + split * chunk, end = least(begin + chunk, row * len + len);
        for (int tally = THREAD; tally < DIGITS * COPIES; tally += THREADS) tallies[tally] = 0;
        BARRIER;
        NO_UNROLL for (index first = begin; first < end; first += TILE) {
            GLOBAL const $BITS* own = from + first + THREAD;
            const index left = end - first - THREAD;
            $BITS bits[ITEMS];
            EACH_ITEM bits[item] = item * THREADS < left ? own[item * THREADS] : 0;
            EACH_ITEM if (item * THREADS < left) {
                ATOMIC_ADD_32(&tallies[digit_of(bits[item], guide, shift) * COPIES + THREAD % COPIES], 1u);
            }
        }
        BARRIER;
        for (int digit = THREAD; digit < DIGITS; digit += THREADS) {
            uint32 count = 0;
            EACH(copy, COPIES) count += tallies[digit * COPIES + copy];
            counts[(row * DIGITS + digit) * splits + split] = count;
        }
        BARRIER;
    }
}
