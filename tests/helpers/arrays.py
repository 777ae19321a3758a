"""Arrays and output files for the tests of `compare`."""

import numpy as np


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def rounded(array):
    with np.errstate(over="ignore"):
        return array.astype(np.float16).astype(np.float32)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".txt":
        np.savetxt(path, content.reshape(-1, content.shape[-1]), fmt="%f")
    else:
        content.tofile(path)
    return path


def ids(report):
    return [finding.id.removeprefix("compare-") for finding in report.findings]


def why_unread(report):
    return next(entry.skipped for entry in report.inputs if entry.unread)
