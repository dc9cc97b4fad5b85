/* Replaces each count by the sum of those before it. If there are several chunks, a first launch
   finds their `sums`. */
KERNEL stage(SPAN(counts), SPAN(sums), index works, index len, index chunk, index is_summing) {
    SHARED uint32 mailbox[THREADS];
    SEEK(uint32, counts);
    SEEK(uint32, sums);

    EACH_WORK {
        const index begin = work * chunk, end = least(begin + chunk, len);
        uint32 sum = sum_of(is_summing ? counts + begin : sums, is_summing ? end - begin : work, mailbox);
        if (is_summing && THREAD == 0) sums[work] = sum;

        NO_UNROLL for (index first = is_summing ? end : begin; first < end; first += TILE) {
            const index at = first + THREAD * ITEMS;
            uint32 own[ITEMS], total = 0;
            EACH_ITEM total += own[item] = at + item < end ? counts[at + item] : 0;
            uint32 before = sum + sum_before(&total, mailbox);
            EACH_ITEM {
                if (at + item < end) counts[at + item] = before;
                before += own[item];
            }
            sum += total;
        }
    }
}
