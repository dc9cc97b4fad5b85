/* Adds the sum of each run of equal positions to the table. The first and the last run of a tile
   may go on in its neighbours, so their sums are left open, as two items for the next launch. Thus
   every sum is pairwise, and reaches the table once. */
KERNEL stage(SPAN(positions), SPAN(values), SPAN(table),
    SPAN(open_positions), SPAN(open_sums), uint64 len, index works, index count, index is_first) {
    SHARED uint64 runs[TILE];
    SHARED $SUM sums[TILE];
    SEEK(const uint64, positions);
    SEEK($T, table);
    SEEK(uint64, open_positions);
    SEEK($SUM, open_sums);

    EACH_WORK {
        /* All that is outside the table makes one last run. */
        uint64 run[ITEMS];
        $SUM sum[ITEMS];
        EACH_ITEM {
            const index at = work * TILE + STRIPED(item);
            run[item] = at < count ? positions[at] : len;
            sum[item] = at >= count ? $NOTHING : is_first ? $WIDEN(PLACE(const $T, values)[at]) : PLACE(const $SUM, values)[at];
        }
        EACH_ITEM runs[STRIPED(item)] = run[item] = run[item] < len ? run[item] : len;

        NO_UNROLL for (int distance = 1; distance < TILE; distance *= 2) {
            EACH_ITEM sums[STRIPED(item)] = sum[item];
            BARRIER;
            EACH_ITEM {
                const int earlier = STRIPED(item) - distance;
                if (earlier >= 0 && runs[earlier] == run[item]) sum[item] = $ADD(sums[earlier], sum[item]);
            }
            BARRIER;
        }

        EACH_ITEM if (STRIPED(item) == TILE - 1 || runs[STRIPED(item) + 1] != run[item]) {
            const int opens = works > 1 && run[item] == runs[0], closes = works > 1 && STRIPED(item) == TILE - 1;
            if (opens) {
                open_positions[2 * work] = run[item];
                open_sums[2 * work] = sum[item];
            }
            if (closes) {
                open_positions[2 * work + 1] = run[item];
                open_sums[2 * work + 1] = opens ? $NOTHING : sum[item];
            }
            if (!opens && !closes && run[item] < len) table[run[item]] = $NARROW($ADD($WIDEN(table[run[item]]), sum[item]));
        }
        BARRIER;
    }
}
