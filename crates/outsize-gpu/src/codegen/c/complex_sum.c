typedef struct { $SUM re, im; } $S;

FUNCTION $S $S_start(void) {
    $S state = {$SUM_start(), $SUM_start()};
    return state;
}

FUNCTION $S $S_feed($S state, $T x, index position) {
    $S next = {$SUM_feed(state.re, x.re, position), $SUM_feed(state.im, x.im, position)};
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
