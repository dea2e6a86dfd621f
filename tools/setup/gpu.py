"""The GPU that this build's programs can use."""

from functools import cache

from tools.base.console import warn
from tools.setup import build, driver
from tools.setup.programs import numbers_in


def obstacle() -> str:
    found, manifest = driver.query(), build.manifest()
    reason = driver.obstacle(found, numbers_in(manifest.cuda_version)[0])
    if found and found.gpu and not reason:
        return driver.mismatch(found.gpu, int(manifest.gpu_architecture))
    return reason


@cache
def usable() -> driver.Gpu | None:
    """Where a driver is installed and it is still of no use, says why, once."""
    found, reason = driver.query(), obstacle()
    if found and reason:
        warn(f"The GPU is left out. {reason}")
    return found.gpu if found and not reason else None
