/* Kahan's sum: `lost` is what rounding has kept out of `total`. It is dropped once `total` is not
   finite, or an infinity would turn into NaN. */
typedef struct { $T total, lost; } $S;

FUNCTION $S $S_start(void) {
    $S state = {0, 0};
    return state;
}

FUNCTION $S $S_feed($S state, $T x, index position) {
    $T term = x + state.lost, total = state.total + term;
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
