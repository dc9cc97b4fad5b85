typedef struct { $SUM re, im; } $S;
typedef $T $S_batch;

FUNCTION $S $S_start(void) {
    $S state = {$SUM_start(), $SUM_start()};
    return state;
}

FUNCTION $T $S_open($S state) { return $IDENTITY; }
FUNCTION $T $S_feed($T batch, $T x, index position) { return $COMBINE(batch, x); }
FUNCTION $T $S_join($T a, $T b) { return $COMBINE(a, b); }

FUNCTION $S $S_close($S state, $T batch) {
    $S next = {$SUM_close(state.re, batch.re), $SUM_close(state.im, batch.im)};
    return next;
}

FUNCTION $S $S_merge($S a, $S b) {
    $S merged = {$SUM_merge(a.re, b.re), $SUM_merge(a.im, b.im)};
    return merged;
}

FUNCTION $T $S_result($S state) {
    $T z = {$SUM_result(state.re), $SUM_result(state.im)};
    return z;
}
