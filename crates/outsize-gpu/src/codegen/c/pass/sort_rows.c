/* Sorts rows that fit in a tile by one digit after another, wholly in shared memory. A row gets as
   few warps as can hold it, and is padded to fill them evenly. */
KERNEL_FOR(CARRIES_POSITIONS || ITEMS > 16 ? 2 : 3) stage(SPAN(from), SPAN(to), uint64 guide, index works, index rows, index len) {
    SHARED union { $BITS bits[TILE]; uint16 origins[TILE]; } sorted;
    SHARED uint32 counters[COUNTERS], mailbox[THREADS];
    SEEK(const $BITS, from);

    uint32 group = 1;
    while (group * WARP * ITEMS < len) group *= 2;
    const int held = (len + group * WARP * GRAIN - 1) / (group * WARP * GRAIN) * GRAIN;
    const int slot = OWN_WARP * WARP * held + LANE, column = OWN_WARP % group * WARP * held + LANE;

    NO_UNROLL for (index top = BLOCK * (WARPS / group); top < rows; top += BLOCKS * (WARPS / group)) {
        const index row = top + OWN_WARP / group, left = row < rows ? len - column : 0;
        const index first = least(row, rows - 1) * len + column;
        $BITS bits[ITEMS];
        uint32 origins[ITEMS], slots[ITEMS];
        EACH_HELD(held) {
            bits[item] = item * WARP < left ? (from + first)[item * WARP] : padding(guide);
            origins[item] = column + item * WARP;
        }

        NO_UNROLL for (int shift = 0; shift < 8 * sizeof($BITS); shift += DIGIT_BITS) {
            sort_tile(bits, slots, held, group, guide, shift, sorted.bits, counters, mailbox);
            EACH_HELD(held) bits[item] = sorted.bits[slot + item * WARP];
#if CARRIES_POSITIONS
            BARRIER;
            EACH_HELD(held) sorted.origins[slots[item]] = origins[item];
            BARRIER;
            EACH_HELD(held) origins[item] = sorted.origins[slot + item * WARP];
#endif
        }

        EACH_HELD(held) if (item * WARP < left) {
            if (CARRIES_POSITIONS) (PLACE(int64, to) + first)[item * WARP] = origins[item];
            else (PLACE($BITS, to) + first)[item * WARP] = bits[item];
        }
    }
}
