/* A product kept as a fraction and a power of two. A part of a row can overflow where the whole
   does not, and its infinity would turn a zero elsewhere into NaN. */
typedef struct { $T fraction; int exponent; } $S, $S_batch;

FUNCTION $S $S_scaled($T x, int exponent) {
    int shift = 0;
    if (isfinite($T_magnitude(x))) frexp($T_magnitude(x), &shift);
    $S scaled = {$T_times_power_of_2(x, -shift), max(min(exponent + shift, 1 << 29), -(1 << 29))};
    return scaled;
}

FUNCTION $S $S_start(void) { return $S_scaled($IDENTITY, 0); }
FUNCTION $S $S_merge($S a, $S b) { return $S_scaled($COMBINE(a.fraction, b.fraction), a.exponent + b.exponent); }
FUNCTION $T $S_result($S state) { return $T_times_power_of_2(state.fraction, state.exponent); }

FUNCTION $S $S_open($S state) { return $S_start(); }
FUNCTION $S $S_feed($S batch, $T x, index position) { return $S_merge(batch, $S_scaled(x, 0)); }
FUNCTION $S $S_join($S a, $S b) { return $S_merge(a, b); }
FUNCTION $S $S_close($S state, $S batch) { return $S_merge(state, batch); }
