/* Each thread holds ROWS x COLUMNS sums, in runs of RUN that it reads from shared memory at once.
   A block takes DEPTH terms of them at a time, and loads the next while it multiplies these.

   A factor is read by lines, the rows of a or the columns of b. It is "across" if memory is
   contiguous from line to line, and then so are neighbouring threads. */
#define HEIGHT (SIDE * ROWS)
#define WIDTH (SIDE * COLUMNS)
#define A_LOADS (HEIGHT * DEPTH / THREADS)
#define B_LOADS (WIDTH * DEPTH / THREADS)
#define LINE(is_across, lines, load) (is_across ? ((uint32)THREAD + load * THREADS) % lines : ((uint32)THREAD + load * THREADS) / DEPTH)
#define TERM(is_across, lines, load) (int)(is_across ? ((uint32)THREAD + load * THREADS) / lines : ((uint32)THREAD + load * THREADS) % DEPTH)
#define A_LINE LINE(A_IS_ACROSS, HEIGHT, load)
#define A_TERM TERM(A_IS_ACROSS, HEIGHT, load)
#define B_LINE LINE(B_IS_ACROSS, WIDTH, load)
#define B_TERM TERM(B_IS_ACROSS, WIDTH, load)

FUNCTION $SUM multiply_add($SUM a, $SUM b, $SUM c) { return $MULTIPLY_ADD; }

/* A line past the edge reads the last one instead. Its sums are never stored. */
FUNCTION index position(boolean is_across, index line, index lines, index term, index stride) {
    line = line < lines ? line : lines - 1;
    return is_across ? term * stride + line : line * stride + term;
}

FUNCTION void deliver(GLOBAL $T* to, $SUM sum, boolean accumulates) {
    *to = $NARROW(accumulates ? $ADD($WIDEN(*to), sum) : sum);
}

KERNEL stage(BUFFER(const $T) a, BUFFER(const $T) b, BUFFER($T) c, BUFFER($SUM) partials,
    index m, index n, index k,
    index a_offset, index a_batch, index a_stride,
    index b_offset, index b_batch, index b_stride,
    index c_offset, index c_batch, index c_stride,
    index accumulates, index splits, index chunk, index works, index merges) {
    /* The spare run puts the terms of a line in different banks. */
    SHARED $PACKET a_shared[2][DEPTH][HEIGHT / RUN + 1];
    SHARED $PACKET b_shared[2][DEPTH][WIDTH / RUN + 1];
    const int x = THREAD % SIDE, y = THREAD / SIDE;
    const index down = (m + HEIGHT - 1) / HEIGHT, along = (n + WIDTH - 1) / WIDTH;
    const index a_step = A_IS_ACROSS ? DEPTH * a_stride : DEPTH;
    const index b_step = B_IS_ACROSS ? DEPTH * b_stride : DEPTH;

    NO_UNROLL for (index work = BLOCK; work < works; work += BLOCKS) {
        const index left = work % along * WIDTH, top = work / along % down * HEIGHT;
        const index split = work / along / down % splits, matrix = work / along / down / splits;
        const index begin = split * chunk;
        const int terms = k - begin < chunk ? k - begin : chunk;

        index a_at[A_LOADS], b_at[B_LOADS];
        EACH(load, A_LOADS) a_at[load] = a_offset + matrix * a_batch + position(A_IS_ACROSS, top + A_LINE, m, begin + A_TERM, a_stride);
        EACH(load, B_LOADS) b_at[load] = b_offset + matrix * b_batch + position(B_IS_ACROSS, left + B_LINE, n, begin + B_TERM, b_stride);
        $SUM sums[ROWS][COLUMNS];
        EACH(row, ROWS) EACH(column, COLUMNS) sums[row][column] = $ZERO;

        /* The first turn only loads. */
        int now = 0;
        NO_UNROLL for (int unread = terms; unread > -DEPTH; unread -= DEPTH, now ^= 1) {
            $SUM a_next[A_LOADS], b_next[B_LOADS];
            EACH(load, A_LOADS) {
                a_next[load] = A_TERM < unread ? $WIDEN(a[a_at[load]]) : $ZERO;
                a_at[load] += a_step;
            }
            EACH(load, B_LOADS) {
                b_next[load] = B_TERM < unread ? $WIDEN(b[b_at[load]]) : $ZERO;
                b_at[load] += b_step;
            }
            if (unread < terms) EACH(term, DEPTH) {
                $PACKET a_runs[ROWS / RUN], b_runs[COLUMNS / RUN];
                EACH(run, ROWS / RUN) a_runs[run].whole = a_shared[now][term][run * SIDE + y].whole;
                EACH(run, COLUMNS / RUN) b_runs[run].whole = b_shared[now][term][run * SIDE + x].whole;
                EACH(row, ROWS) EACH(column, COLUMNS) {
                    sums[row][column] = multiply_add(a_runs[row / RUN].lane[row % RUN], b_runs[column / RUN].lane[column % RUN], sums[row][column]);
                }
            }
            EACH(load, A_LOADS) a_shared[now ^ 1][A_TERM][A_LINE / RUN].lane[A_LINE % RUN] = a_next[load];
            EACH(load, B_LOADS) b_shared[now ^ 1][B_TERM][B_LINE / RUN].lane[B_LINE % RUN] = b_next[load];
            BARRIER;
        }

        EACH(row, ROWS) EACH(column, COLUMNS) {
            const index i = top + (row / RUN * SIDE + y) * RUN + row % RUN;
            const index j = left + (column / RUN * SIDE + x) * RUN + column % RUN;
            if (i < m && j < n) {
                if (splits > 1) partials[((matrix * splits + split) * m + i) * n + j] = sums[row][column];
                else deliver(c + c_offset + matrix * c_batch + i * c_stride + j, sums[row][column], accumulates);
            }
        }
    }

    /* A second launch adds up the parts of sums that were split, in order. */
    NO_UNROLL for (index at = (index)BLOCK * THREADS + THREAD; at < merges; at += (index)BLOCKS * THREADS) {
        const index matrix = at / (m * n), within = at % (m * n);
        $SUM sum = $ZERO;
        for (index split = 0; split < splits; split++) sum = $ADD(sum, partials[(matrix * splits + split) * m * n + within]);
        deliver(c + c_offset + matrix * c_batch + within / n * c_stride + within % n, sum, accumulates);
    }
}
