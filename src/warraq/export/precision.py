"""Which number formats the hardware is fast in."""

import torch

from warraq_core.runtime.runner import Precision


def has_native_bf16(on_cpu: bool) -> bool:
    """Where it is emulated, it is slower than fp32."""
    if on_cpu:
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


def half_precision(device: torch.device, precision: Precision) -> torch.autocast:
    """Autocast on a GPU's fast path, and nothing elsewhere."""
    if precision == "full" or device.type != "cuda":
        return torch.autocast("cpu", enabled=False)
    return torch.autocast("cuda", torch.bfloat16 if has_native_bf16(on_cpu=False) else torch.float16)
