/* Moves the elements of a chunk to where those with their digit start, keeping their order. A tile
   is first sorted in shared memory, so that it is written in runs.

   Each warp takes a stretch of the tile and has its own counter for each digit. An element's slot
   is its rank among its warp's elements with that digit, plus the sum of all earlier counters. */
#define WARPS (THREADS / WARP)
#define LANE ((uint32)THREAD % WARP)
#define OWN_WARP ((uint32)THREAD / WARP)
/* A thread adds up a SHARE of the counters. The gap after each keeps threads to different banks. */
#define SHARE (DIGITS / WARP)
#define COUNTER(digit, warp) (WARPS % SHARE ? (digit) * WARPS + (warp) + ((digit) * WARPS + (warp)) / SHARE : (digit) * (WARPS + WARPS / SHARE) + (warp) + (warp) / SHARE)

/* The lanes of this warp that have the same digit. */
FUNCTION uint32 peers_of(uint32 digit) {
    uint32 peers = BALLOT(1);
    EACH(bit, DIGIT_BITS) {
        const int is_set = digit >> bit & 1;
        const uint32 set = BALLOT(is_set);
        peers &= is_set ? set : ~set;
    }
    return peers;
}

/* A lane's elements, of which `left` remain from its first on. Padding sorts after them. */
FUNCTION void load($BITS* bits, GLOBAL const $BITS* from, index left, $BITS guide) {
    EACH_ITEM bits[item] = item * WARP < left ? from[item * WARP] : padding(guide);
}

KERNEL stage(SPAN(const $BITS, from), SPAN($BITS, to), SPAN(const $CARGO, cargo_from), SPAN($CARGO, cargo_to),
    SPAN(const uint32, starts), uint64 guide,
    index works, index len, index splits, index chunk, index shift, index is_first, index is_last) {
    SHARED union { $BITS bits[TILE]; $CARGO cargo[TILE]; } sorted;
    SHARED uint16 counters[THREADS * (SHARE + 1)];
    /* For each digit: where its next element goes, and how far that is from its slot in `sorted`. */
    SHARED uint32 next[DIGITS], distances[DIGITS];
    SHARED uint32 mailbox[THREADS];
    SEEK(from);
    SEEK(to);
    SEEK(cargo_from);
    SEEK(cargo_to);
    SEEK(starts);
    const int own = OWN_WARP * WARP * ITEMS + LANE;

    EACH_WORK {
        const index row = work / splits, split = work % splits;
        const index begin = row * len + split * chunk, end = least(begin + chunk, row * len + len);
        for (int digit = THREAD; digit < DIGITS; digit += THREADS) next[digit] = starts[(row * DIGITS + digit) * splits + split];
        $BITS bits[ITEMS];
        load(bits, from + begin + own, end - begin - own, guide);

        NO_UNROLL for (index first = begin; first < end; first += TILE) {
            const index left = end - first;
            EACH(k, SHARE) counters[COUNTER(k * WARP + LANE, OWN_WARP)] = 0;
            /* At first an element's counter, above its rank. */
            uint32 slots[ITEMS];
            EACH_ITEM {
                const uint32 digit = digit_of(bits[item], guide, shift), counter = COUNTER(digit, OWN_WARP);
                const uint32 peers = peers_of(digit);
                WARP_BARRIER;
                const uint32 rank = counters[counter] + POPCOUNT(peers & ((1u << LANE) - 1));
                WARP_BARRIER;
                if (peers >> LANE == 1) counters[counter] = rank + 1;
                slots[item] = counter << 16 | rank;
            }
            BARRIER;

            uint32 counts[SHARE], total = 0;
            EACH(k, SHARE) total += counts[k] = counters[THREAD * (SHARE + 1) + k];
            uint32 before = sum_before(&total, mailbox);
            EACH(k, SHARE) {
                counters[THREAD * (SHARE + 1) + k] = before;
                before += counts[k];
            }
            BARRIER;

            for (uint32 digit = THREAD; digit < DIGITS; digit += THREADS) {
                distances[digit] = next[digit] - counters[COUNTER(digit, 0)];
                next[digit] = distances[digit] + (digit + 1 < DIGITS ? counters[COUNTER(digit + 1, 0)] : TILE);
            }
            EACH_ITEM {
                slots[item] = counters[slots[item] >> 16] + (uint16)slots[item];
                sorted.bits[slots[item]] = bits[item];
            }
            /* These loads are under way while the tile is written. */
            $CARGO cargo[ITEMS];
#if CARRIES_POSITIONS
            EACH_ITEM if (item * WARP < left - own) cargo[item] = is_first ? first - row * len + own + item * WARP : cargo_from[first + own + item * WARP];
#elif CARRIES_VALUES
            EACH_ITEM if (item * WARP < left - own) cargo[item] = cargo_from[first + own + item * WARP];
#endif
            load(bits, from + first + TILE + own, left - TILE - own, guide);
            BARRIER;

            uint32 places[ITEMS];
            EACH_ITEM {
                const $BITS element = sorted.bits[STRIPED(item)];
                places[item] = distances[digit_of(element, guide, shift)] + STRIPED(item);
                if (STRIPED(item) < left && !(CARRIES_POSITIONS && is_last)) to[places[item]] = element;
            }
#if CARRIES_POSITIONS || CARRIES_VALUES
            BARRIER;
            EACH_ITEM if (item * WARP < left - own) sorted.cargo[slots[item]] = cargo[item];
            BARRIER;
            EACH_ITEM if (STRIPED(item) < left) {
#if CARRIES_POSITIONS
                if (is_last) ((GLOBAL int64*)cargo_to)[places[item]] = sorted.cargo[STRIPED(item)];
                else
#endif
                cargo_to[places[item]] = sorted.cargo[STRIPED(item)];
            }
#endif
        }
    }
}
