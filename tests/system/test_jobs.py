"""The ranks of a job write one folder, which opens and merges as one result."""

import os
import shutil
import subprocess

import pytest

from harness import TIMEOUT_S, Hotspur
from service import build_service, recording

LAUNCHERS = {
    "pmi": ("PMI_RANK", "PMI_SIZE", "PMI_JOBID"),
    "open-mpi": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"),
    "slurm": ("SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID"),
    "torchrun": ("RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"),
}


def variables(rank, count, run="1", launcher="pmi"):
    return dict(zip(LAUNCHERS[launcher], [str(rank), str(count), run]))


def launch(hotspur, count, *arguments, ranks=None, prefix=(), **launch_options):
    """Starts the ranks together, as a launcher does, and gives each one's status and output."""
    processes = [
        hotspur.start(
            "record", *arguments, env=variables(r, count, **launch_options), prefix=prefix
        )
        for r in (range(count) if ranks is None else ranks)
    ]
    outputs = ["".join(process.communicate(timeout=TIMEOUT_S)) for process in processes]
    assert "Sanitizer" not in "".join(outputs), outputs
    return [process.returncode for process in processes], "".join(outputs)


@pytest.fixture(scope="module")
def solved(executable, shared_folder, workloads):
    if not shutil.which("mpirun.mpich"):
        pytest.skip("needs Debian's mpich and libmpich-dev")
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "mpi")
    solver = workloads.build("mpi_solver.c", compiler="mpicc.mpich")
    done = hotspur.run("record", "-o", "job.hsp", solver, prefix=["mpirun.mpich", "-n", "3"])
    assert done.stderr.count("hotspur report job.hsp") == 1
    result = hotspur.open("job.hsp")
    result.recording = done
    return result


def test_a_job_under_mpich_shows_its_imbalance_and_its_time_in_mpi(solved):
    truth, summary = solved.truth(), solved.summary()
    assert (summary["ranks"], summary["hosts"], summary["complete"]) == (3, 1, "yes")
    by_rank = solved.times("--under", "compute", key="rank")
    assert by_rank == pytest.approx({r: truth[f"compute-{r}"] for r in range(3)}, rel=0.3)

    rows = {row["function"]: row for row in solved.rows("ranks")}
    compute = solved.times("--filter", "function=compute", key="rank")
    assert (rows["compute"]["max_rank"], rows["compute"]["mpi_s"]) == (2, 0)
    spread = [rows["compute"][column] for column in ["min_s", "mean_s", "max_s"]]
    assert spread == pytest.approx([compute[0], sum(compute.values()) / 3, compute[2]], abs=1e-6)
    chosen = solved.rows("ranks", "--filter", "rank<2", "--filter", "function=compute")
    assert chosen[0]["mean_s"] == pytest.approx((compute[0] + compute[1]) / 2, abs=1e-6)

    barrier = rows["MPI_Barrier"]
    assert barrier["mpi_s"] == barrier["mean_s"] > 0 and barrier["max_rank"] != 2
    assert 3 * barrier["mean_s"] <= summary["mpi_s"] + 1e-6
    assert summary["mpi_s"] <= summary["spin_s"] + summary["overhead_s"] + 1e-6
    waited_s = sum(truth[f"barrier-{r}"] for r in range(3))
    assert 3 * barrier["mean_s"] + summary["kernel_s"] > 0.7 * waited_s


def test_a_second_launch_under_mpich_is_told_apart(solved, hotspur):
    shutil.copytree(solved.path, hotspur.folder / "job.hsp")
    os.chmod(hotspur.folder / "job.hsp", 0o777)
    for part in (hotspur.folder / "job.hsp").glob("*.hsp"):
        part.unlink()
    mpirun = ["mpirun.mpich", "-n", "3"]
    assert (
        "earlier run"
        in hotspur.run("record", "-o", "job.hsp", "true", prefix=mpirun, status=125).stderr
    )


def test_merged_files_report_alike_are_smaller_and_merge_again(solved, hotspur):
    parts = sorted(solved.path.glob("*.hsp"))
    hotspur.run("merge", parts[0], parts[1], "-o", "some.hsp")
    hotspur.run("merge", "some.hsp", parts[2], "-o", "all.hsp")
    hotspur.run("verify", "all.hsp", solved.path)
    merged = hotspur.open("all.hsp")
    for query in ["summary", "ranks", "top-down --group-by rank", "source --function compute"]:
        assert merged.rows(*query.split()) == solved.rows(*query.split())
    assert merged.path.stat().st_size < 0.8 * sum(part.stat().st_size for part in parts)
    assert "Rank 2 is missing" in hotspur.open("some.hsp").warnings("hotspots")

    assert "twice" in hotspur.run("merge", "all.hsp", parts[0], "-o", "x.hsp", status=1).stderr
    assert "--force" in hotspur.run("merge", parts[0], "-o", "all.hsp", status=1).stderr
    hotspur.run("merge", "all.hsp", "-o", "all.hsp", "--force", status=2)
    assert sorted(os.listdir(hotspur.folder)) == ["all.hsp", "some.hsp"]

    whole = merged.path.read_bytes()
    merged.path.write_bytes(whole[: (hotspur.folder / "some.hsp").stat().st_size])
    assert merged.summary()["complete"] == "no" and set(merged.times(key="rank")) == {0, 1}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_launcher_names_the_parts_and_a_rerun_never_mixes(hotspur, launcher):
    def run(*options, **more):
        return launch(hotspur, 3, "-o", "j.hsp", *options, "true", launcher=launcher, **more)

    result = hotspur.open("j.hsp")
    assert run(ranks=[0, 1])[0] == [0, 0]
    statuses, output = run(run="2")
    assert statuses == [125] * 3 and "--force" in output
    assert result.summary()["ranks"] == 2 and "Rank 2 is missing" in result.warnings()
    assert run("--force", run="2", ranks=[2])[0] == [0]
    assert result.summary()["complete"] == "no" and "Ranks 0-1 are missing" in result.warnings()


def test_launches_that_look_alike_do_not_mix_either(hotspur):
    launch(hotspur, 8, "true")
    launch(hotspur, 8, "true")
    assert [hotspur.open(f"r00{n}.hsp").summary()["ranks"] for n in [0, 1]] == [8, 8]
    launch(hotspur, 8, "-o", "r000.hsp", "--force", "true", ranks=range(7))
    assert "Rank 7 is missing" in hotspur.open("r000.hsp").warnings()


def test_a_folder_keeps_to_its_ranks_and_is_verified_as_a_whole(hotspur):
    launch(hotspur, 3, "-o", "j.hsp", "true", ranks=[0, 2])
    folder = hotspur.folder / "j.hsp"
    files = {path: path.read_bytes() for path in folder.iterdir()}
    assert "outside" in hotspur.run("merge", "j.hsp", "-o", "j.hsp/all.hsp", status=2).stderr
    assert "part of" in hotspur.run("export", "svg", "j.hsp", "-o", "j.hsp/job", status=1).stderr
    assert files == {path: path.read_bytes() for path in folder.iterdir()}
    assert "Rank 1 is missing" in hotspur.run("verify", "j.hsp", status=1).stderr
    hotspur.run("verify", *folder.glob("*.hsp"))


def test_a_batch_script_or_a_lone_rank_writes_a_plain_file(hotspur):
    script = {"SLURM_PROCID": "0", "SLURM_NTASKS": "4", "SLURMD_NODENAME": "node"}
    result = hotspur.record("true", env=script)
    assert result.path.is_file() and "has no ranks" in result.warnings("ranks")
    assert hotspur.record("true", env=variables(0, 1)).path.is_file()
    assert "launcher" in hotspur.run("record", "--ranks", "0", "true", status=125).stderr


def test_chosen_ranks_resolved_later(hotspur, workloads):
    script = f"echo ran $PMI_RANK; echo first | {build_service(workloads)}"
    options = ["-o", "j.hsp", "--ranks", "1,3-9", "--no-resolve"]
    statuses, output = launch(hotspur, 4, *options, "sh", "-c", script)
    assert statuses == [0] * 4 and all(f"ran {rank}" in output for rank in range(4))
    hotspur.run("merge", "j.hsp", "-o", "m.hsp")
    for result in [hotspur.open("j.hsp"), hotspur.open("m.hsp")]:
        assert result.summary()["complete"] == "yes" and "first" not in result.times()
        unnamed = f"{build_service(workloads).name} has "
        assert result.warnings("hotspots").count(unnamed) == 1
        hotspur.run("resolve", result.path)
        assert set(result.times("--filter", "function=first", key="rank")) == {1, 3}
        assert any("BURN" in row["text"] for row in result.rows("source", "--function", "first"))


def test_dead_ranks_are_named_and_ranks_share_one_clock(hotspur, workloads):
    service = build_service(workloads)
    with recording(hotspur, service, name="j.hsp", env=variables(0, 4)) as killed:
        killed.ask("first")
        killed.control("snapshot")
    hotspur.run("record", "-o", "j.hsp", service, input="second\n", env=variables(1, 4))
    hotspur.run("record", "-o", "j.hsp", "false", env=variables(2, 4), status=1)
    (hotspur.folder / "j.hsp" / "rank-00003.hsp").touch()
    result = hotspur.open("j.hsp")
    warnings = result.warnings("hotspots")
    for told in ["Rank 0 was killed", "Rank 2 failed", "Rank 3 is missing", "file is empty"]:
        assert told in warnings
    assert {"first", "second"} <= set(result.times())
    assert "second" not in result.times("--to", "0.29")


def test_two_hosts_state_how_well_they_are_aligned(hotspur):
    if subprocess.run(["unshare", "-ru", "true"], **hotspur.process_options()).returncode:
        pytest.skip("needs user namespaces")
    for rank in range(2):
        prefix = ["unshare", "-ru", "sh", "-c", f'hostname node{rank} && exec "$0" "$@"']
        hotspur.run("record", "-o", "j.hsp", "true", env=variables(rank, 2), prefix=prefix)
    result = hotspur.open("j.hsp")
    assert set(result.times(key="host")) == {"node0", "node1"}
    assert "aligned by their wall clocks" in result.summary()["alignment"]


def test_32_ranks_share_a_small_allowance_of_locked_memory(hotspur):
    """Each holds its buffers until all have started."""
    arguments = ["record", "--no-resolve", "-o", "j.hsp", "sh", "-c", "echo up; read all; true"]
    options = {"prefix": ["prlimit", "--memlock=131072"], "stdin": subprocess.PIPE}
    ranks = [hotspur.start(*arguments, env=variables(rank, 32), **options) for rank in range(32)]
    greetings = [rank.stdout.readline() for rank in ranks]
    errors = "".join(rank.communicate(timeout=TIMEOUT_S)[1] for rank in ranks)
    assert greetings == ["up\n"] * 32 and {rank.returncode for rank in ranks} == {0}, errors
    summary = hotspur.open("j.hsp").summary()
    assert (summary["ranks"], summary["complete"]) == (32, "yes")
