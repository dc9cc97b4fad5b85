/* Kahan's sum of plainly summed batches: `lost` is what rounding has kept out of `total`. It is
   dropped once `total` is not finite, or an infinity would turn into NaN. */
typedef struct { $T total, lost; } $S;
typedef $T $S_batch;

FUNCTION $S $S_start(void) {
    $S state = {0, 0};
    return state;
}

FUNCTION $T $S_open($S state) { return 0; }
FUNCTION $T $S_feed($T batch, $T x, index position) { return batch + x; }
FUNCTION $T $S_join($T a, $T b) { return a + b; }

FUNCTION $S $S_close($S state, $T batch) {
    $T term = batch + state.lost, total = state.total + term;
    $S next = {total, isfinite(total) ? term - (total - state.total) : 0};
    return next;
}

FUNCTION $S $S_merge($S a, $S b) {
    $T total = a.total + b.total, from_b = total - a.total;
    $T lost = (a.total - (total - from_b)) + (b.total - from_b);
    $S merged = {total, isfinite(total) ? lost + (a.lost + b.lost) : 0};
    return merged;
}

FUNCTION $T $S_result($S state) { return state.total + state.lost; }
