"""Trains the network, which is how data/weights.safetensors was made. No step needs this.

    pip install torch numpy safetensors
    python train.py MNIST_FOLDER weights.safetensors

The folder holds MNIST's two train-*.gz files. The test images play no part.
"""

import argparse
import gzip
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

SEED = 1
EPOCHS = 16
BATCH = 250
LARGEST_RATE = 0.01
DISTORTION = 0.12


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 8, 5)
        self.conv2 = nn.Conv2d(8, 16, 5)
        self.dense = nn.Linear(256, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = functional.max_pool2d(functional.relu(self.conv1(x)), 2)
        x = functional.max_pool2d(functional.relu(self.conv2(x)), 2)
        return self.dense(x.flatten(1))


def read_idx(path: Path, header_bytes: int) -> torch.Tensor:
    return torch.tensor(np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8)[header_bytes:])


def read_images(path: Path) -> torch.Tensor:
    return read_idx(path, 16).reshape(-1, 1, 28, 28) / 255


def distorted(images: torch.Tensor) -> torch.Tensor:
    """Each a little shifted, turned, slanted and scaled, as another hand would write it."""
    maps = torch.eye(2, 3) + DISTORTION * (2 * torch.rand(len(images), 2, 3) - 1)
    grid = functional.affine_grid(maps.to(images.device), list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, align_corners=False)


def train(images: torch.Tensor, labels: torch.Tensor) -> Network:
    torch.manual_seed(SEED)
    torch.backends.cudnn.deterministic = True
    network = Network().to(images.device)
    optimiser = torch.optim.AdamW(network.parameters())
    steps = EPOCHS * len(images) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LARGEST_RATE, total_steps=steps)
    for epoch in range(EPOCHS):
        seen = distorted(images)
        for batch in torch.randperm(len(images)).to(images.device).split(BATCH):
            loss = functional.cross_entropy(network(seen[batch]), labels[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        print(f"epoch {epoch + 1}: the last batch's loss is {loss.item():.3f}", flush=True)
    return network


if __name__ == "__main__":
    from safetensors.torch import save_file  # pytorch.py uses this file without it.

    parser = argparse.ArgumentParser(description="Trains the network on MNIST.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    trained = train(
        read_images(options.folder / "train-images-idx3-ubyte.gz").to(device),
        read_idx(options.folder / "train-labels-idx1-ubyte.gz", 8).long().to(device),
    )
    save_file(trained.cpu().state_dict(), options.out)
