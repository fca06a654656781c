"""Random numbers inside kernels, the same whether compiled or not."""

from specgraph._runtime.inlining import jit_inline


@jit_inline
def next_random(state: int) -> int:
    """Step a linear congruential generator of 31 bits. Use the high bits only."""
    return (state * 1103515245 + 12345) & 0x7FFFFFFF
