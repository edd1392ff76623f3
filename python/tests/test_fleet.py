# mypy: ignore-errors
import errno
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import fsspec
import psutil
import pytest
import servers
import sprof
from sprof import fleet
from sprof.fleet import _merge, _storage
from support import DATA, SMALL, each_kind, merged_by_tool, random_recording, record_program, tool

RECORDINGS = 10_000
# By folder.
WEIGHTS = {"today": "1", "monday": "0.9", "canary": "1/17"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with servers.dask_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture(scope="module", params=["in_a_folder", "on_s3"])
def store(request, tmp_path_factory):
    """The URL of an empty folder, and its storage options."""
    folder = tmp_path_factory.mktemp("store")
    if request.param == "in_a_folder":
        yield f"file://{folder}", {"auto_mkdir": True}
        return
    if not servers.WEED.exists():
        pytest.skip("there is no S3 server; ./dev test sets one up where micromamba is installed")
    with servers.s3_server(folder) as options:
        yield f"s3://{servers.BUCKET}", options


def upload(store, files):
    system, root = fsspec.core.url_to_fs(store[0], **store[1])
    system.pipe({f"{root}/{name}": contents for name, contents in files.items()})


def download(store, name):
    with fsspec.open(f"{store[0]}/{name}", **store[1]) as file:
        return file.read()


def save(files, folder=Path()):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)


@pytest.fixture(scope="module")
def large_fleet(store, tmp_path_factory):
    """The inputs in the store, and what sprof-merge makes of a local copy of them."""
    files = {f"{folder}/host{seed % 50}/{seed}.prof": random_recording(seed)
             for seed, folder in zip(range(RECORDINGS), itertools.cycle(WEIGHTS))}
    files["today/.half-written"] = b"main:"
    local = tmp_path_factory.mktemp("copy")
    save(files, local)
    upload(store, files)
    expected = merged_by_tool(*(f"--weighted-input={weight},{local / folder}"
                                for folder, weight in WEIGHTS.items()))
    assert sprof.open(expected).hidden_versions().functions > 0
    return [(weight, f"{store[0]}/{folder}") for folder, weight in WEIGHTS.items()], expected


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "sprof.fleet", *map(str, arguments)],
                          capture_output=True, text=True)


def break_read(number, fault):
    """On a worker, makes one later read call `fault`."""
    read, numbers = _storage.read, itertools.count(1)

    def broken(file):
        if next(numbers) == number:
            _storage.read = read
            fault()
        return read(file)

    _storage.read = broken
    return os.getpid()


def test_ten_thousand_recordings_give_the_bytes_of_the_tool(client, store, large_fleet):
    inputs, expected = large_fleet
    done = command(*(f"--weighted-input={weight},{url}" for weight, url in inputs),
                   "-o", f"{store[0]}/total.prof", "--scheduler", client.scheduler.address,
                   "--storage-options", json.dumps(store[1]))
    assert (done.returncode, done.stderr) == (0, "") and "10,000" in done.stdout
    assert download(store, "total.prof") == expected


def test_they_still_do_if_a_worker_is_killed_midway(store, large_fleet, tmp_path):
    inputs, expected = large_fleet
    with servers.dask_cluster(tmp_path) as client:
        # By then it has finished a batch, whose sum is lost too.
        (victim,) = client.run(break_read, RECORDINGS // 5,
                               lambda: os.kill(os.getpid(), signal.SIGKILL),
                               workers=[min(client.nthreads())]).values()
        report = fleet.merge(inputs, f"{store[0]}/again.prof", cluster=client,
                             storage_options=store[1], shards=3)
        assert victim not in client.run(os.getpid).values()
    assert report.recordings == RECORDINGS
    assert download(store, "again.prof") == expected


def test_raw_recordings_are_converted_first(client, store):
    samples = record_program()
    files = {f"raw/{number}.txt": samples * number for number in range(1, 6)}
    files["raw/1.txt"] += b"4011"  # Cut short.
    save(files)
    os.mkdir("made")
    for name in files:
        tool("sprof-gen", "--binary", "app", name, "-o", f"made/{Path(name).stem}")
    upload(store, {"app": Path("app").read_bytes()})
    upload(store, files | {"not-perf": b"what is this?\n"})

    def merge(*inputs):
        fleet.merge(inputs, "total.prof", cluster=client, storage_options=store[1],
                    raw=fleet.RawRecordings(f"{store[0]}/app"))

    with pytest.warns(sprof.ProfileWarning, match="raw/1.txt"):
        merge(("1/3", f"{store[0]}/raw/*.txt"))
    assert Path("total.prof").read_bytes() == merged_by_tool("--weighted-input=1/3,made")
    with pytest.raises(sprof.Error) as raised:
        merge(f"{store[0]}/not-perf")
    assert raised.value.file == f"{store[0]}/not-perf".removeprefix("file://")
    assert str(raised.value).startswith(raised.value.file)


def test_a_bad_recording_is_named_and_the_output_stays(client, store):
    upload(store, {"bad/1": SMALL, "bad/2": b"main:1:1\n 1: x\n", "kept.prof": b"old"})
    prefix = store[0].removeprefix("file://")

    def merge(name, **options):
        return fleet.merge([f"{store[0]}/{name}"], f"{store[0]}/kept.prof", cluster=client,
                           storage_options=store[1], **options)

    with pytest.raises(sprof.Error) as raised:
        merge("bad")
    assert (raised.value.file, raised.value.line) == (f"{prefix}/bad/2", 2)
    for absent in ["absent", "bad/*.absent"]:
        with pytest.raises(sprof.FileError) as raised:
            merge(absent)
        assert raised.value.file == f"{prefix}/{absent}"
    with pytest.raises(sprof.Error, match="no input could be read"):
        merge("bad/2", skip_invalid=True)
    with pytest.raises(sprof.Error, match="one of the inputs"):
        merge("kept.*")
    assert download(store, "kept.prof") == b"old"

    with pytest.warns(sprof.ProfileWarning, match="bad/2:2:5"):
        assert merge("bad", skip_invalid=True).left_out == [f"{prefix}/bad/2"]
    assert download(store, "kept.prof") == sprof.open(SMALL).to_bytes()


@each_kind
def test_each_kind_of_profile_gives_the_bytes_of_the_tool(client, path):
    fleet.merge(path, "one.prof", cluster=client)
    assert Path("one.prof").read_bytes() == merged_by_tool(path)
    fleet.merge([("1/30", path)] * 20, "sum.prof", cluster=client, shards=2, compression="zlib")
    assert Path("sum.prof").read_bytes() == merged_by_tool(
        *[f"--weighted-input=1/30,{path}"] * 20, "--compress=zlib")


def test_recordings_for_gcc_need_their_format(client):
    sprof.open(b"f:5:1\n 1: 5\n").write("a.afdo", gcov_version=3)
    with pytest.warns(sprof.ProfileWarning, match="GCC reads only gcov"):
        fleet.merge(["a.afdo"] * 9, "sum.prof", cluster=client)
    fleet.merge([(0.3, "a.afdo")] * 9, "sum.afdo", cluster=client, format="gcov")
    assert Path("sum.afdo").read_bytes() == merged_by_tool(*["--weighted-input=0.3,a.afdo"] * 9,
                                                           "--format=gcov")


def test_a_large_result_is_merged_in_shards(client, monkeypatch):
    inputs = [DATA / "recorded/lua-5.3.prof", DATA / "recorded/lua-5.4.prof"] * 40
    monkeypatch.setattr(_merge, "SHARD_BYTES", 10_000)
    assert fleet.merge(inputs, "sum.prof", cluster=client).shards > 1
    assert Path("sum.prof").read_bytes() == merged_by_tool(*inputs)


def test_dask_retries_a_read_that_fails(client):
    def fail():
        raise sprof.FileError("the store is busy")

    save({"a": SMALL})
    client.run(break_read, 1, fail)
    fleet.merge(["a"] * 100, "sum.prof", cluster=client)
    assert sprof.open("sum.prof")["main"].head == 100


def test_another_kind_in_another_batch_is_named(client):
    # Each of the two workers' threads gets a batch of eight.
    save({f"in/{number:02}": SMALL if number < 8 else random_recording(1) for number in range(16)})
    with pytest.raises(sprof.Error, match="in/08: a probe-based"):
        fleet.merge("in", "sum.prof", cluster=client, shards=1)


def test_patterns_count_each_file_once_and_pass_over_hidden_ones():
    save({name: b"" for name in ["d/a", "d/e/b", "d/.f/c", "d/.g", "d/[x]"]})

    def expand(url):
        return [os.path.relpath(file.path) for file in _storage.expand(_storage.locate(url, {}))]

    assert expand("d") == expand("d/") == expand("d/*") == expand("d/**") == [
        "d/[x]", "d/a", "d/e/b"]
    assert expand("d/[x]") == ["d/[x]"] and expand("d/.f/*") == ["d/.f/c"]


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    save({name: SMALL for name in ["d/a", "d/e/locked/b", "f/a", "f/.locked/b"]})
    scandir = os.scandir

    # Permissions do not stop root, who may be running the tests.
    def refuse_locked(path):
        if path.endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_locked)
    for url in ["d", "d/*"]:
        with pytest.raises(sprof.FileError, match="Permission denied.*d/e/locked"):
            _storage.expand(_storage.locate(url, {}))
    assert len(_storage.expand(_storage.locate("f", {}))) == 1


def test_the_output_is_known_among_the_inputs_by_any_path():
    save({"d/total": SMALL, "d/other": SMALL})
    os.symlink("d", "latest")
    total = _storage.locate("d/total", {})
    paths = ["./d/total", "d/../d/total", "latest/total", "d/other", "absent", "memory://d/total"]
    assert [path for path in paths if total.is_same(_storage.locate(path, {}))] == paths[:3]


def test_weights_in_a_dict_are_refused():
    with pytest.raises(TypeError, match="not as a dict"):
        fleet.merge({"a": 3}, "sum.prof")


def test_an_upload_that_fails_leaves_the_old_output(monkeypatch):
    output = _storage.locate("memory://totals/app.prof", {})
    _storage.replace(output, sprof.open(SMALL).write)

    def put_half(_, path):
        output.system.pipe_file(path, b"half")
        raise ConnectionResetError

    monkeypatch.setattr(output.system, "put_file", put_half)
    with pytest.raises(sprof.FileError, match="totals/app.prof: ConnectionResetError"):
        _storage.replace(output, sprof.open(b"").write)
    assert output.system.find("/totals") == [output.path]
    assert _storage.read(output) == sprof.open(SMALL).to_bytes()


def test_a_local_cluster_listens_only_on_loopback(client):
    processes = [os.getpid(), *client.run(os.getpid).values()]
    assert {connection.laddr.ip for connection in psutil.net_connections()
            if connection.pid in processes} == {"127.0.0.1"}


def test_the_command_starts_a_local_cluster():
    save({"a.prof": SMALL, "empty.prof": b"", "list": b"\xef\xbb\xbf2/3,a.prof \r\n\r\n"})
    done = command("a.prof", "-f", "list", "-o", "sum.prof", "empty.prof", "--use-md5", "-q")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == (f"sprof-fleet: warning: {os.getcwd()}/empty.prof: "
                           "the profile has no functions\n")
    assert Path("sum.prof").read_bytes() == merged_by_tool("a.prof", "-f", "list", "--use-md5")


@pytest.mark.parametrize("arguments, status", [
    ("-o out", 2), ("a --shards 0 -o out", 2), ("--weighted-input 0,a -o out", 2),
    ("a --event cycles -o out", 2), ("a -o .", 2), ("-f absent -o out", 1),
    ("a -o absent/out", 1), ("xyz://a -o out", 1)])
def test_the_command_reports_mistakes_before_it_starts_a_cluster(arguments, status):
    done = command(*arguments.split())
    assert done.returncode == status and "sprof-fleet: error: " in done.stderr
    assert "Traceback" not in done.stderr and os.listdir() == []
