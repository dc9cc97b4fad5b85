/* Welford's update and Chan's merge. The mean is compensated too, or on a large one its steps
   would round to nothing. */
typedef struct { $T count; $SUM mean, squares; } $S;

FUNCTION $S $S_start(void) {
    $S state = {0, $SUM_start(), $SUM_start()};
    return state;
}

FUNCTION $S $S_feed($S state, $T x, index position) {
    state.count += 1;
    $T deviation = (x - state.mean.total) - state.mean.lost;
    $T step = deviation * ROUGH_RECIPROCAL_$T(state.count);
    state.mean = $SUM_feed(state.mean, step, position);
    state.squares = $SUM_feed(state.squares, deviation * (deviation - step), position);
    return state;
}

FUNCTION $S $S_merge($S a, $S b) {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    $T count = a.count + b.count;
    $T gap = (b.mean.total - a.mean.total) + (b.mean.lost - a.mean.lost);
    $T step = gap * (b.count / count);
    $SUM squares = $SUM_feed($SUM_merge(a.squares, b.squares), gap * step * a.count, 0);
    $S merged = {count, $SUM_feed(a.mean, step, 0), squares};
    return merged;
}

FUNCTION $T $S_result($S state) { return $SUM_result(state.squares); }
