"""What NVIDIA's driver says of this machine, and why a GPU may be of no use."""

import ctypes
import os
from dataclasses import dataclass
from functools import cache

from tools.setup import system

NO_GPU = "This machine has no NVIDIA GPU."
OLDEST_GPU = {12: 50, 13: 75}  # The least compute capability that each CUDA compiles for.
OLDEST_DRIVER = {12: 525, 13: 580}  # From the CUDA Toolkit's release notes.
STUB_LIBRARY, NO_DEVICE, DRIVER_MISMATCH = 34, 100, 803  # Values of CUresult.

WINDOWS_SWITCH = "NVIDIA Control Panel > Developer > Manage GPU Performance Counters > allow all."
FORBIDDEN_COUNTERS = f"""\
This machine lets only administrators read the GPU's performance counters (ERR_NVGPUCTRPERM).
To allow them on Linux, run this and then reboot:
  echo 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' | sudo tee /etc/modprobe.d/ncu.conf
Under WSL2: {WINDOWS_SWITCH}
In Docker, add --cap-add=SYS_ADMIN. On a cluster, ask the administrators."""


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: int  # 90 for 9.0

    def __str__(self) -> str:
        return f"{self.name} (sm_{self.capability})"


@dataclass(frozen=True)
class Driver:
    cuda: tuple[int, int]  # The newest CUDA that it knows.
    error: int
    gpu: Gpu | None  # The one that a CUDA program would get.


@cache
def query() -> Driver | None:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    version, device, major, minor = (ctypes.c_int() for _ in range(4))
    name = ctypes.create_string_buffer(256)
    library.cuDriverGetVersion(ctypes.byref(version))
    error = (
        library.cuInit(0)
        or library.cuDeviceGet(ctypes.byref(device), 0)
        or library.cuDeviceGetName(name, len(name), device)
        or library.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), device)
    )
    if error == STUB_LIBRARY:  # The toolkit's stand-in for linking, and no driver at all.
        return None
    gpu = None if error else Gpu(name.value.decode(), 10 * major.value + minor.value)
    return Driver((version.value // 1000, version.value % 1000 // 10), error, gpu)


def without_driver() -> str:
    if system.wsl_version() == 1:
        return "WSL 1 cannot reach a GPU. In PowerShell: wsl --set-version DISTRIBUTION 2"
    if system.wsl_version():
        return (
            "WSL2 shows no NVIDIA driver. If this PC has an NVIDIA GPU, install its driver in "
            "Windows, never inside Linux, and then run `wsl --shutdown` in PowerShell."
        )
    if system.nvidia_card_is_fitted():
        return (
            "An NVIDIA GPU is fitted, but its driver is not installed. On Ubuntu: sudo "
            "ubuntu-drivers install. A container needs `docker run --gpus all`."
        )
    return NO_GPU


def without_device(error: int) -> str:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None and error != DRIVER_MISMATCH:
        return f"CUDA_VISIBLE_DEVICES is '{visible}', which hides the GPU. Unset it to use the GPU."
    if system.wsl_version():
        return (
            f"The driver finds no GPU (error {error}). Under WSL2, remove any NVIDIA driver "
            "package from Linux, where it hides Windows's, and run `wsl --shutdown` in PowerShell."
        )
    if error == DRIVER_MISMATCH:
        return "The driver was updated, and the old one is still running. Reboot."
    if error == NO_DEVICE:
        return "The driver finds no GPU. On a cluster, ask the scheduler for a node that has one."
    return f"The driver does not start (error {error}). Reboot, or see what nvidia-smi says."


def obstacle(driver: Driver | None, toolkit: int) -> str:
    """Why the programs of that major version of CUDA cannot use a GPU. Empty if they can."""
    if driver is None:
        return without_driver()
    if driver.gpu is None:
        return without_device(driver.error)
    fits_12 = driver.cuda[0] >= 12 and driver.gpu.capability >= OLDEST_GPU[12]
    switch = " To switch to CUDA 12, run once: WARPWISE_CUDA=12 ./course" if fits_12 else ""
    if driver.gpu.capability < OLDEST_GPU[min(toolkit, 13)]:
        return f"CUDA {toolkit} no longer builds for the {driver.gpu}.{switch}"
    if driver.cuda[0] < toolkit:
        return (
            f"The toolkit, CUDA {toolkit}, is newer than the driver, which knows CUDA "
            f"{driver.cuda[0]}.{driver.cuda[1]}. Driver {OLDEST_DRIVER[min(toolkit, 13)]} or "
            f"later would run it.{switch}"
        )
    return ""


def mismatch(gpu: Gpu, built_for: int) -> str:
    """Code for an older architecture still runs, since the driver compiles its PTX."""
    if built_for <= gpu.capability:
        return ""
    return (
        f"The build is set to sm_{built_for}, which the {gpu} cannot run. To follow the GPU: "
        f"WARPWISE_CMAKE_ARGS=-DCMAKE_CUDA_ARCHITECTURES={gpu.capability} ./course"
    )
