/* Sorts as many whole rows as a tile holds, by merging runs of doubling width. Each element finds
   its own place in a merge, by a binary search of the other run. Neighbouring threads probe the
   same keys or neighbouring ones, which shared memory serves at once. */

/* The searches that a thread has under way together. */
#define SEARCHES (ITEMS < 4 ? ITEMS : 4)

KERNEL stage(SPAN(const $BITS, from), SPAN($BITS, to), uint64 guide,
    index works, index all_rows, index tile_rows, index len, index magic, index shift, index wants_positions) {
    SHARED $BITS keys[TILE];
    SHARED uint16 origins[TILE];
    SEEK(from);
    SEEK(to);

    EACH_WORK {
        const index first = work * tile_rows * len, count = least(all_rows - work * tile_rows, tile_rows) * len;
        $BITS key[ITEMS];
        EACH_ITEM key[item] = from[first + least(STRIPED(item), count - 1)];
        EACH_ITEM {
            keys[STRIPED(item)] = key_of(key[item], guide);
            origins[STRIPED(item)] = STRIPED(item) - quotient(STRIPED(item), magic, shift) * len;
        }
        BARRIER;

        NO_UNROLL for (int width = 1; width < len; width *= 2) {
            /* Where an element goes, above the column that it came from. */
            uint32 moves[ITEMS];
            EACH(round, ITEMS / SEARCHES) if (round * SEARCHES * THREADS < count) {
                int passed[SEARCHES], end[SEARCHES];
                $BITS bound[SEARCHES];
                EACH(search, SEARCHES) {
                    const int item = round * SEARCHES + search, at = least(STRIPED(item), count - 1);
                    const int row = quotient(at, magic, shift) * len, column = at - row;
                    const int begin = row + least((column & -width) ^ width, len);
                    const int is_second = (column & width) != 0;
                    key[item] = keys[at];
                    moves[item] = (uint32)(at - (column & width) - begin) << 16 | origins[at];
                    end[search] = least(begin + width, row + len);
                    /* An element of the second run also passes its equals. */
                    bound[search] = key[item] + is_second;
                    passed[search] = bound[search] < key[item] ? end[search] : begin;
                }
                NO_UNROLL for (int step = width; step > 0; step >>= 1) EACH(search, SEARCHES) {
                    const int probe = least(passed[search] + step, end[search]);
                    if (keys[probe - 1] < bound[search]) passed[search] = probe;
                }
                EACH(search, SEARCHES) moves[round * SEARCHES + search] += passed[search] << 16;
            }
            BARRIER;
            EACH_ITEM if (STRIPED(item) < count) {
                keys[moves[item] >> 16] = key[item];
                origins[moves[item] >> 16] = moves[item];
            }
            BARRIER;
        }

        EACH_ITEM if (STRIPED(item) < count) {
            const int at = STRIPED(item), origin = origins[at];
            if (wants_positions) ((GLOBAL int64*)to)[first + at] = origin;
            else to[first + at] = from[first + quotient(at, magic, shift) * len + origin];
        }
        BARRIER;
    }
}
