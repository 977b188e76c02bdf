"""Boots a kernel in qemu, with software emulation and an initramfs made around busybox."""

import re
import shutil

import pytest

from harness import FTR, ROOT, require, run

KERNELS = sorted({*(FTR.parent / "build/guest").glob("vmlinuz-*"),
                  *(ROOT / "build/guest").glob("vmlinuz-*")})
TIMEOUT = 300


def copy_in(root, source, target):
    target = root / str(target).lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    target.chmod(0o755)


def libraries_used_by(*command, **options):
    """Also those that ldd does not know of, because they are loaded at their first use."""
    log = run(*command, env={"LD_DEBUG": "libs"}, status=None, **options).stderr
    return set(re.findall(r"calling init: (/\S+)", log))


def make_initramfs(folder, init, programs, libraries):
    root = folder / "root"
    for name in ("dev", "proc", "run", "sys", "tmp"):
        (root / name).mkdir(parents=True)
    copy_in(root, init, "init")
    for library in libraries:
        copy_in(root, library, library)
    for program in [*programs, shutil.which("busybox")]:
        copy_in(root, program, "bin/" + str(program).rsplit("/", 1)[1])
        for library in re.findall(r"(/\S+) \(0x", run("ldd", program, status=None).stdout):
            copy_in(root, library, library)
    (root / "bin/sh").symlink_to("busybox")
    run("sh", "-c", "find . | busybox cpio -o -H newc >../initramfs", cwd=root)
    return folder / "initramfs"


def boot(kernel, folder, init, programs, libraries):
    """Runs the script `init`, and returns {name: lines} of the sections that it prints."""
    if kernel is None:
        pytest.skip("there is no kernel in build/guest; ./configure --install-test-deps fetches it")
    require("qemu-system-x86_64", "busybox")
    initramfs = make_initramfs(folder, init, programs, libraries)
    console = run(
        "qemu-system-x86_64", "-accel", "tcg", "-m", "512", "-nodefaults", "-display", "none",
        "-no-reboot", "-kernel", kernel, "-initrd", initramfs,
        "-append", "console=ttyS0 quiet panic=-1 mitigations=off nokaslr cryptomgr.notests",
        "-serial", "stdio", "-serial", f"file:{folder / 'output'}", timeout=TIMEOUT).stdout
    output = (folder / "output").read_text()
    assert "@@ end" in output, console + output
    sections = (section.splitlines() for section in output.split("@@ ")[1:])
    return {heading.split()[0]: lines for heading, *lines in sections}
