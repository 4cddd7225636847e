import signal

import pytest

from tests.syntax.fuzzing import fuzz


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="a hang is found with a CPU timer")
def test_damaged_input_is_read_or_refused_with_a_place():
    totals, faults = fuzz(600, seed=0)
    assert faults == []
    assert min(totals["read"], totals["refused"]) > 50
