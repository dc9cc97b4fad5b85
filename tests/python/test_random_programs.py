"""Random programs leave the same arrays, and raise the same errors, as in NumPy."""

import os

from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st
from program_steps import STEPS, write_program
from twins import assert_agree

EXAMPLES = int(os.environ.get("OUTSIZE_TEST_EXAMPLES", "0"))
SEEDED_STEPS = st.lists(
    st.tuples(st.sampled_from(STEPS), st.integers(0, 9999)), min_size=16, max_size=32
)


def test_random_programs(any_backend):
    # Compiling takes the time. Hypothesis's first example is the empty program.
    usual = 100 if any_backend.is_in_ram else 2 if any_backend.is_emulated else 20
    most_steps = 8 if any_backend.is_emulated and not EXAMPLES else None

    @settings(
        max_examples=EXAMPLES or usual,
        derandomize=True,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(SEEDED_STEPS)
    def agrees(steps):
        program = write_program(steps[:most_steps], any_backend.is_in_ram)
        note("\n".join(line.ours for line in program))
        assert_agree(program)

    with any_backend.working():
        agrees()
