"""One k-means iteration as PyTorch users write it, on data like that of bench.cu."""

from collections.abc import Callable, Iterator

import torch

N, D, K = 1 << 22, 32, 64


def cases() -> Iterator[tuple[str, str, Callable[[], object]]]:
    torch.manual_seed(1)
    centres = 2 * torch.rand(K, D, device="cuda") - 1
    points = centres[torch.randint(K, (N,), device="cuda")] + torch.rand(N, D, device="cuda") - 0.5
    ones = torch.ones(N, device="cuda")

    def iterate() -> torch.Tensor:
        # The same scores as step 4's.
        scores = torch.addmm(centres.square().sum(1) / 2, points, centres.T, alpha=-1)
        labels = scores.argmin(1)
        sums = torch.zeros_like(centres).index_add_(0, labels, points)
        counts = torch.zeros(K, device="cuda").index_add_(0, labels, ones)[:, None]
        return torch.where(counts > 0, sums / counts, centres)

    yield "iteration", "PyTorch", iterate
