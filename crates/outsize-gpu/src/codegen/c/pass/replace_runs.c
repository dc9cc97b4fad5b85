/* Puts the last value of each run of equal positions into the table. */
KERNEL stage(SPAN(positions), SPAN(values), SPAN(table), uint64 len,
    index works, index count) {
    SEEK(const uint64, positions);
    SEEK(const $CARGO, values);
    SEEK($CARGO, table);

    EACH_WORK EACH_ITEM {
        const index at = work * TILE + STRIPED(item);
        const uint64 position = at < count ? positions[at] : len, next = at + 1 < count ? positions[at + 1] : len;
        if (position < len && position != next) table[position] = values[at];
    }
}
