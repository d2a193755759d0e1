"""Keep NumPy's small matrix products on one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_LOCK = threading.Lock()  # The limit is the whole process's, so two at once would restore the wrong one.
_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On small matrices a second BLAS thread gains nothing, and then spins on a core that other work could use."""
    with _LOCK, _pools().limit(limits=1, user_api="blas"):
        yield
