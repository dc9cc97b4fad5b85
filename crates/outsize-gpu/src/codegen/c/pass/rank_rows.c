/* Sorts as many very short rows as a tile holds. An element's place is the number of those in its
   row that come before it. */

FUNCTION int precedes($BITS key, uint32 column, $BITS other_key, uint32 other_column) {
    if (sizeof($BITS) < 8) return ((uint64)key << 32 | column) < ((uint64)other_key << 32 | other_column);
    return key < other_key | key == other_key & column < other_column;
}

KERNEL stage(SPAN(from), SPAN(to), uint64 guide,
    index works, index rows, index tile_rows, index len, index magic, index shift, index wants_positions) {
    SHARED $BITS keys[TILE];
    SEEK(const $BITS, from);

    EACH_WORK {
        const index first = work * tile_rows * len, count = least(rows - work * tile_rows, tile_rows) * len;
        $BITS bits[ITEMS], key[ITEMS];
        uint32 starts[ITEMS], columns[ITEMS], ranks[ITEMS];
        EACH_ITEM {
            const index at = least(STRIPED(item), count - 1);
            bits[item] = from[first + at];
            starts[item] = quotient(at, magic, shift) * len;
            columns[item] = at - starts[item];
            ranks[item] = 0;
        }
        EACH_ITEM keys[STRIPED(item)] = key[item] = key_of(bits[item], guide);
        BARRIER;
        UNROLL_4 for (int column = 0; column < len; column++) EACH_ITEM {
            ranks[item] += precedes((keys + starts[item])[column], column, key[item], columns[item]);
        }
        EACH_ITEM if (STRIPED(item) < count) {
            if (wants_positions) PLACE(int64, to)[first + starts[item] + ranks[item]] = columns[item];
            else PLACE($BITS, to)[first + starts[item] + ranks[item]] = bits[item];
        }
        BARRIER;
    }
}
