"""PyTorch's own kernels, at the sizes and on data like those of bench.cu."""

from collections.abc import Callable, Iterator

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

ROWS, COLS = 16384, 4096
HEADS = (4, 16, 4096, 64)


def uniform(most: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape, device="cuda").uniform_(-most, most)


def cases() -> Iterator[tuple[str, str, Callable[[], object]]]:
    torch.manual_seed(1)
    matrix, weight = uniform(8, ROWS, COLS), uniform(1, COLS)
    yield "softmax", "PyTorch", lambda: matrix.softmax(1)
    yield "rms_norm", "PyTorch", lambda: functional.rms_norm(matrix, (COLS,), weight, 1e-6)

    q, k, v = (uniform(most, *HEADS).bfloat16() for most in (2, 2, 1))

    def attention(backend: SDPBackend) -> torch.Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(q, k, v)

    if torch.cuda.get_device_capability() >= (8, 0):
        yield "attention", "PyTorch", lambda: attention(SDPBackend.FLASH_ATTENTION)
    if torch.cuda.get_device_capability() == (9, 0):
        yield "attention", "cuDNN", lambda: attention(SDPBackend.CUDNN_ATTENTION)
