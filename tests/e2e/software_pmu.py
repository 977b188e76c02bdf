"""A sysfs whose CPU events are the kernel's software events, so groups are read without a PMU."""

import pytest

from harness import FTR, require, run

DEVICES = "/sys/bus/event_source/devices"
SOFTWARE = 1
CLOCK, FAULTS, NEVER = "event=0x1", "event=0x2", "event=0x9"

COMMON = {"cpu-cycles": CLOCK, "instructions": FAULTS, "cache-references": FAULTS,
          "cache-misses": NEVER, "branch-instructions": FAULTS, "branch-misses": FAULTS}
# Each is the number of page faults times its scale, so the shares are known exactly.
CLASSIC = {"topdown-total-slots": 20, "topdown-slots-issued": 7, "topdown-slots-retired": 5,
           "topdown-fetch-bubbles": 2, "topdown-recovery-bubbles": 1}
LEVEL_1 = {"slots": 20, "topdown-retiring": 5, "topdown-bad-spec": 3, "topdown-fe-bound": 2,
           "topdown-be-bound": 10}
LEVEL_2 = {**LEVEL_1, "topdown-heavy-ops": 1, "topdown-br-mispredict": 2,
           "topdown-fetch-lat": 0.5, "topdown-mem-bound": 8}


def with_pmu(ftr, scales, *arguments, **options):
    """Runs ftr in a private mount namespace with these top-down events; None is no PMU at all."""
    require("unshare")
    devices = ftr.folder / f"devices-{len(list(ftr.folder.glob('devices-*')))}"
    devices.mkdir()
    files = {"type": SOFTWARE, "format/event": "config:0-7"}
    files.update({f"events/{name}": terms for name, terms in COMMON.items()})
    for name, scale in (scales or {}).items():
        files.update({f"events/{name}": FAULTS, f"events/{name}.scale": scale})
    for name, text in files.items() if scales is not None else ():
        (devices / "cpu" / name).parent.mkdir(parents=True, exist_ok=True)
        (devices / "cpu" / name).write_text(f"{text}\n")
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c",
              f'mount --bind "$0" {DEVICES} && exec "$@"', devices, FTR]
    system = run(*inside, "info", "--system", status=None)
    if system.returncode:
        pytest.skip("this user cannot mount in a private namespace")
    if "perf permissions  yes" not in system.stdout:
        pytest.skip("perf events are forbidden here")
    return run(*inside, *ftr.complete(arguments), cwd=ftr.folder, **options)
