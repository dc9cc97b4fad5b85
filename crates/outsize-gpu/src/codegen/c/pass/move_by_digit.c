/* Moves each element to where those with its digit start, keeping their order. A tile is first
   sorted in shared memory, so that it is written in runs. Neighbouring tiles go to blocks that run
   at the same time, so the cache joins their runs into whole lines. */
#define STRETCHED(item) ((int)(OWN_WARP * WARP * ITEMS + LANE) + (item) * WARP)
#define TURNS ((DIGITS + THREADS - 1) / THREADS)
#define EACH_DIGIT EACH(turn, TURNS) if (STRIPED(turn) < DIGITS)

KERNEL_FOR(2) stage(SPAN(from), SPAN(to), SPAN(cargo_from), SPAN(cargo_to), SPAN(starts), SPAN(earlier), uint64 guide,
    index works, index len, index chunks, index chunk, index shift, index is_first, index is_last) {
    SHARED union { $BITS bits[TILE]; $CARGO cargo[TILE]; } sorted;
    SHARED uint32 counters[COUNTERS], mailbox[THREADS];
    /* How far the elements with a digit go from their slots. */
    SHARED uint32 distances[DIGITS];
    SEEK(const $BITS, from);
    SEEK($BITS, to);
    SEEK(const $CARGO, cargo_from);
    SEEK($CARGO, cargo_to);
    SEEK(const uint32, starts);
    SEEK(const uint32, earlier);
    const index tiles = (len + TILE - 1) / TILE;

    EACH_WORK {
        const index row = work / tiles, column = work % tiles * TILE, left = len - column;
        const index own = row * len + column + STRETCHED(0);
        $BITS bits[ITEMS];
        EACH_ITEM bits[item] = padding(guide);
        EACH_ITEM_WITHIN(left, STRETCHED(item)) bits[item] = (from + own)[item * WARP];
        uint32 targets[TURNS], slots[ITEMS], places[ITEMS];
        EACH_DIGIT targets[turn] = starts[(row * DIGITS + STRIPED(turn)) * chunks + column / chunk] + earlier[work * DIGITS + STRIPED(turn)];
        sort_tile(bits, slots, ITEMS, WARPS, guide, shift, sorted.bits, counters, mailbox);

        EACH_DIGIT distances[STRIPED(turn)] = targets[turn] - (STRIPED(turn) ? counters[counter_of(STRIPED(turn) - 1, WARPS - 1, WARPS)] : 0);
        /* These loads are under way while the tile is written. */
        $CARGO cargo[ITEMS];
#if CARRIES_POSITIONS
        EACH_ITEM cargo[item] = column + STRETCHED(item);
#endif
        if (CARRIES_VALUES || CARRIES_POSITIONS && !is_first) EACH_ITEM_WITHIN(left, STRETCHED(item)) cargo[item] = (cargo_from + own)[item * WARP];
        BARRIER;

        EACH_ITEM_WITHIN(left, STRIPED(item)) {
            const $BITS element = sorted.bits[STRIPED(item)];
            places[item] = distances[digit_of(element, guide, shift)] + STRIPED(item);
            if (!(CARRIES_POSITIONS && is_last)) to[places[item]] = element;
        }
#if CARRIES_POSITIONS || CARRIES_VALUES
        BARRIER;
        EACH_ITEM_WITHIN(left, STRETCHED(item)) sorted.cargo[slots[item]] = cargo[item];
        BARRIER;
#if CARRIES_POSITIONS
        if (is_last) EACH_ITEM_WITHIN(left, STRIPED(item)) PLACE(int64, cargo_to)[places[item]] = sorted.cargo[STRIPED(item)];
#endif
        if (CARRIES_VALUES || !is_last) EACH_ITEM_WITHIN(left, STRIPED(item)) cargo_to[places[item]] = sorted.cargo[STRIPED(item)];
#endif
    }
}
