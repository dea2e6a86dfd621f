"""The same network in PyTorch, as a peer for the benchmark. It is timed if PyTorch is installed."""

import runpy
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

APP = Path(__file__).parents[1] / "app"


def cases() -> Iterator[tuple[str, str, Callable[[], object]]]:
    """With untrained weights, which take as long as any."""
    torch.backends.cudnn.benchmark = True  # Let cuDNN try its kernels, and keep the fastest.
    model = runpy.run_path(str(APP / "train.py"))
    network = model["Network"]().cuda()
    images = model["read_images"](APP / "data" / "t10k-images-idx3-ubyte.gz").cuda()
    yield "network", "PyTorch", lambda: network(images)
