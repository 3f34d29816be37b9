import pytest

from socialswarm import checks


@pytest.mark.parametrize(
    ("listing", "limits"),
    [
        ("0::/", {"memory.max": "1000000"}),
        ("0::/job/step", {"job/memory.max": "1000000", "job/step/memory.max": "max"}),
        ("4:memory:/docker/abc\n1:cpu:/", {"memory/memory.limit_in_bytes": "1000000"}),
    ],
)
def test_the_memory_limit_is_the_containers(tmp_path, listing, limits):
    assert checks.memory_limit(tmp_path) > 10**6
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in (files | {"proc/self/cgroup": listing}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert checks.memory_limit(tmp_path) == 10**6
