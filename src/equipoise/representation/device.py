"""Where torch computes."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def seeded_device(seed: int) -> Iterator[torch.device]:
    """A GPU if there is one, with torch's random state set and afterwards restored."""
    threads = torch.get_num_threads()
    # These tensors are small, and sums that are split over threads depend on their number.
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    finally:
        torch.set_num_threads(threads)
