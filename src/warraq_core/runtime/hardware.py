"""The CPU that this process runs on, and how much of it is ours."""

import math
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CONTROL_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def thread_count() -> int:
    """`OMP_NUM_THREADS` if it is set, or else one for each core that we may use."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdigit() and int(asked) else within_quota(_cores())


def within_quota(threads: int) -> int:
    """A container sees all of its host's cores, and is throttled if it keeps more than its share of them busy."""
    return max(1, math.floor(min([threads, *_quotas()])))


def _cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    # Two threads on one core would share its arithmetic units.
    topologies = (Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/core_cpus") for cpu in os.sched_getaffinity(0))
    return len({_content(path) or path for path in topologies})


def _quotas() -> Iterator[float]:
    own = Path(_content(_OWN_GROUPS).rpartition("::/")[2].strip())
    limits = [_content(_CONTROL_GROUPS / group / "cpu.max") for group in (own, *own.parents)]
    limits.append(" ".join(_content(_CONTROL_GROUPS / f"cpu/cpu.cfs_{name}_us") for name in ("quota", "period")))
    for limit in map(str.split, limits):
        if len(limit) == 2 and limit[0].isdigit():
            yield int(limit[0]) / int(limit[1])


def _content(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""


def hardware_name() -> str:
    """What decides how a model is run here, since a cache may be shared among machines."""
    if sys.platform != "linux":
        return platform.machine() + platform.processor()
    accelerators = [name for name in ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg") if Path(name).exists()]
    with Path("/proc/cpuinfo").open() as lines:
        instructions = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    return repr((instructions, accelerators, os.environ.get("CUDA_VISIBLE_DEVICES")))
