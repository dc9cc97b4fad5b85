/* Keeps the elements whose mask is true. If there are several chunks, a first launch finds their
   `counts`. A thread reads its 16 ITEMS of the mask at once, so tiles are aligned to its buffer,
   and the mask lies in [begin, end) of them. */

/* The loads that a thread has under way together. */
#define LOADS 4

/* One bit for each of the 16 bools from `at` on. */
FUNCTION uint32 flags_at(GLOBAL const boolean* mask, index at, index begin, index end) {
    uint32 flags = 0;
    if (at >= begin && at + 16 <= end) {
        union { uint32 words[4]; bytes16 whole; } packet;
        packet.whole = *(GLOBAL const bytes16*)(mask + at);
        EACH(w, 4) {
            /* The top bit of each byte that is not zero. The product brings the four together. */
            const uint32 tops = ((packet.words[w] & 0x7f7f7f7f) + 0x7f7f7f7f | packet.words[w]) & 0x80808080;
            flags |= tops * 0x204081 >> 28 << 4 * w;
        }
    } else {
        NO_UNROLL for (int k = 0; k < least(end - at, 16); k++) if (at + k >= begin && mask[at + k]) flags |= 1 << k;
    }
    return flags;
}

KERNEL stage(SPAN(mask), SPAN(from), SPAN(to), SPAN(counts),
    index works, index begin, index end, index chunk, index kept, index is_counting) {
    SHARED uint16 chosen[TILE];
    SHARED uint32 mailbox[THREADS];
    SEEK(const boolean, mask);
    SEEK(const $CARGO, from);
    SEEK($CARGO, to);
    SEEK(uint32, counts);

    if (is_counting) EACH_WORK {
        const index stop = least(work * chunk + chunk, end);
        uint32 total = 0;
        UNROLL_4 for (index at = work * chunk + THREAD * ITEMS; at < stop; at += TILE) total += POPCOUNT(flags_at(mask, at, begin, end));
        sum_before(&total, mailbox);
        if (THREAD == 0) counts[work] = total;
    }

    if (!is_counting) EACH_WORK {
        const index stop = least(work * chunk + chunk, end);
        uint32 flags = flags_at(mask, work * chunk + THREAD * ITEMS, begin, stop);
        index written = sum_of(counts, work, mailbox);
        NO_UNROLL for (index first = work * chunk; first < stop; first += TILE) {
            uint32 total = POPCOUNT(flags), slot = sum_before(&total, mailbox);
            EACH_ITEM if (flags >> item & 1) chosen[slot++] = THREAD * ITEMS + item;
            flags = flags_at(mask, first + TILE + THREAD * ITEMS, begin, stop);
            BARRIER;
            /* Even a mask that has changed since it was counted stays inside the output. */
            const index count = least(total, kept - written);
            NO_UNROLL for (index at = THREAD; at < count; at += LOADS * THREADS) {
                $CARGO values[LOADS];
                EACH(load, LOADS) {
                    const index position = first - begin + chosen[least(at + load * THREADS, count - 1)];
#if CARRIES_POSITIONS
                    values[load] = position;
#else
                    values[load] = from[position];
#endif
                }
                EACH(load, LOADS) if (at + load * THREADS < count) to[written + at + load * THREADS] = values[load];
            }
            written += total;
        }
    }
}
