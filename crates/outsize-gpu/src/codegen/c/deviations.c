/* Welford's update, a batch at a time, and Chan's merge. The mean is compensated too, or on a
   large one its steps would round to nothing. */
typedef struct { $T count; $SUM mean, squares; } $S;
/* Deviations from the mean so far or, before there is one, from the first element. */
typedef struct { int count; boolean is_first; $T centre, sum, squares; } $S_batch;

FUNCTION $S $S_start(void) {
    $S state = {0, $SUM_start(), $SUM_start()};
    return state;
}

FUNCTION $S_batch $S_open($S state) {
    $S_batch batch = {0, state.count == 0, state.mean.total, 0, 0};
    return batch;
}

FUNCTION $S_batch $S_feed($S_batch batch, $T x, index position) {
    if (batch.is_first) batch.centre = x;
    batch.is_first = 0;
    $T deviation = x - batch.centre;
    batch.count += 1;
    batch.sum += deviation;
    batch.squares = fma(deviation, deviation, batch.squares);
    return batch;
}

FUNCTION $S $S_close($S state, $S_batch batch) {
    if (batch.count == 0) return state;
    $T lost = state.mean.lost, sum = batch.sum - batch.count * lost;
    state.count += batch.count;
    $T step = sum * ROUGH_RECIPROCAL_$T(state.count);
    $T squares = batch.squares - lost * (batch.sum + sum) - sum * step;
    if (isinf(batch.squares) && isfinite(sum)) squares = batch.squares;
    state.mean.total = batch.centre;
    state.mean = $SUM_close(state.mean, step);
    state.squares = $SUM_close(state.squares, squares);
    return state;
}

FUNCTION $S $S_merge($S a, $S b) {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    $T count = a.count + b.count;
    $T gap = (b.mean.total - a.mean.total) + (b.mean.lost - a.mean.lost);
    $T step = gap * (b.count / count);
    $SUM squares = $SUM_close($SUM_merge(a.squares, b.squares), gap * step * a.count);
    $S merged = {count, $SUM_close(a.mean, step), squares};
    return merged;
}

FUNCTION $T $S_result($S state) { return $SUM_result(state.squares); }
