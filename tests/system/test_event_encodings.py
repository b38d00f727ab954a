"""What the kernel would be asked on CPUs that are not here: made-up sysfs trees, and libpfm4's
forced models."""

import json

import pytest

from sysfs_tree import AMD, INTEL, make_sysfs

PLAIN = {"cpu": {"type": 4}}
SHARES = ["topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"]
# As Linux describes Alder Lake.
HYBRID = {
    "cpu_core": {
        "type": 4,
        "cpus": "0-7",
        "events": {
            "slots": "event=0x00,umask=0x4",
            **{name: f"event=0x00,umask={0x80 + i:#x}" for i, name in enumerate(SHARES)},
            "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
            "mem-loads-aux": "event=0x03,umask=0x82",
        },
    },
    "cpu_atom": {
        "type": 10,
        "cpus": "8-11",
        "events": {
            **{name: f"event={code:#x}" for name, code in zip(SHARES, [0xC2, 0x73, 0x71, 0x74])},
            "mem-loads": "event=0xd0,umask=0x5,ldlat=3",
        },
    },
}
ALDER_LAKE = (INTEL, 6, 0x97)


def answer(hotspur, env, *options):
    return json.loads(hotspur.run("events", "--format", "json", *options, env=env).stdout)


def counters(hotspur, env, *options):
    return {row["event"]: row for row in answer(hotspur, env, "--no-probe", *options)["rows"]}


def encodings(rows):
    return {name: (row["type"], int(row["config"], 16)) for name, row in rows.items()}


def test_generic_raw_and_sysfs_events_are_encoded_as_the_kernel_documents(hotspur, folder):
    units = {"cpu": {"type": 4, "events": {"mem-loads": "event=0xcd,umask=0x1,ldlat=3"}}}
    rows = counters(
        hotspur,
        make_sysfs(folder, units),
        *("-e", "cycles:u,{branches,branch-misses},LLC-load-misses,r01cb/period=0x100/"),
        *("-e", "cpu/event=0x0d,umask=3,cmask=1,edge,name=clears/,cpu/mem-loads,ldlat=30/"),
    )
    assert encodings(rows) == {
        "cycles:u": (0, 0),
        "branches": (0, 4),
        "branch-misses": (0, 5),
        "LLC-load-misses": (3, 2 | 1 << 16),
        "r01cb": (4, 0x1CB),
        "clears": (4, 0x0D | 3 << 8 | 1 << 18 | 1 << 24),
        "cpu/mem-loads,ldlat=30/": (4, 0x1CD),
    }
    assert [row["group"] for row in rows.values()] == [1, 2, 2, 3, 4, 5, 6]
    assert rows["cpu/mem-loads,ldlat=30/"]["config1"] == hex(30)
    assert (rows["r01cb"]["sampling"], rows["clears"]["sampling"]) == ("every 256", "1000 Hz")


def test_a_field_may_lie_in_two_places(hotspur, folder):
    env = make_sysfs(folder, PLAIN, (AMD, 0x19, 0x11))
    rows = counters(hotspur, env, "-e", "cpu/event=0x1a0,umask=0x1e,name=stalls/")
    assert encodings(rows) == {"stalls": (4, 0x1_0000_1EA0)}


def test_a_hybrid_cpu_counts_each_kind_of_core_apart(hotspur, folder):
    env = make_sysfs(folder, HYBRID, ALDER_LAKE)
    rows = counters(hotspur, env, "-e", "{cycles,instructions},page-faults,cpu_atom/r3c/,mem-loads")
    assert [(name, *code) for name, code in encodings(rows).items()] == [
        ("cpu_core/cycles/", 0, 4 << 32),
        ("cpu_core/instructions/", 0, 4 << 32 | 1),
        ("cpu_atom/cycles/", 0, 10 << 32),
        ("cpu_atom/instructions/", 0, 10 << 32 | 1),
        ("page-faults", 1, 2),
        ("cpu_atom/r3c/", 10, 0x3C),
        ("cpu_core/mem-loads-aux/", 4, 0x8203),
        ("cpu_core/mem-loads/", 4, 0x1CD),
        ("cpu_atom/mem-loads/", 10, 0x5D0),
    ]
    assert [row["group"] for row in rows.values()] == [1, 1, 2, 2, 3, 4, 5, 5, 6]
    assert (rows["cpu_atom/cycles/"]["cpus"], rows["page-faults"]["cpus"]) == ("8-11", "")


def test_uarch_prefers_the_kernels_own_events(hotspur, folder):
    rows = counters(hotspur, make_sysfs(folder, HYBRID, ALDER_LAKE), "--analysis", "uarch")
    leader = rows["cpu_core/slots/"]
    group = [
        (name, row["sampling"]) for name, row in rows.items() if row["group"] == leader["group"]
    ]
    assert group == [
        ("cpu_core/slots/", "read"),
        ("cpu_core/slot-reader/", "1000 Hz"),
        *((f"cpu_core/{name}/", "read") for name in SHARES),
    ]
    assert {rows[f"cpu_atom/{name}/"]["sampling"] for name in SHARES} == {"1000 Hz"}
    assert rows["cpu_core/ld_blocks.store_forward/"]["config"] == "0x8203"
    assert "cpu_atom/ld_blocks.store_forward/" not in rows


def test_the_kernels_older_events_carry_their_scale(hotspur, folder):
    events = {
        "topdown-total-slots": "event=0x3c,umask=0x0,any=1",
        "topdown-total-slots.scale": "2",
        "topdown-slots-retired": "event=0xc2,umask=0x2",
    }
    env = make_sysfs(folder, {"cpu": {"type": 4, "events": events}}, (INTEL, 6, 0x5E))
    rows = counters(hotspur, env, "--analysis", "uarch")
    assert (rows["topdown-total-slots"]["config"], rows["topdown-total-slots"]["slots"]) == (
        "0x20003c",
        2,
    )
    assert "uops_issued.any" not in rows


# libpfm4 spells these of AMD's events its own way.
LIBPFM_NAMES = {
    "de_src_op_disp.all": "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER",
    "ex_ret_ops": "RETIRED_OPS",
    "de_no_dispatch_per_slot.no_ops_from_frontend": "DISPATCH_STALLS_1:FE_NO_OPS",
    "de_no_dispatch_per_slot.backend_stalls": "DISPATCH_STALLS_1:BE_STALLS",
    "de_no_dispatch_per_slot.smt_contention": "DISPATCH_STALLS_1:SMT_CONTENTION",
    "ls_bad_status2.stli_other": "BAD_STATUS_2:STLI_OTHER",
    "ls_misal_loads.ma64": "MISALIGNED_LOADS:MA64",
}


@pytest.mark.parametrize(
    "model, cpu, width, count",
    [
        ("snb", (INTEL, 6, 0x2A), 4, 7),
        ("ivb", (INTEL, 6, 0x3A), 4, 7),
        ("hsw", (INTEL, 6, 0x3C), 4, 7),
        ("bdw", (INTEL, 6, 0x3D), 4, 7),
        ("skl", (INTEL, 6, 0x5E), 4, 7),
        ("icl", (INTEL, 6, 0x7E), 0, 3),
        ("spr", (INTEL, 6, 0x8F), 0, 3),
        ("amd64_fam19h_zen4", (AMD, 0x19, 0x11), 6, 7),
    ],
)
def test_the_declared_table_agrees_with_libpfm(hotspur, folder, model, cpu, width, count):
    env = make_sysfs(folder, PLAIN, cpu) | {"LIBPFM_FORCE_PMU": model}
    rows = counters(hotspur, env, "--analysis", "uarch")
    assert rows["cycles"]["slots"] == width
    declared = {name: code for name, code in encodings(rows).items() if code[0] == 4}
    assert len(declared) == count
    # With a colon for the dot, a name is not the table's, and so goes to libpfm4.
    names = [LIBPFM_NAMES.get(name, name.replace(".", ":").upper()) for name in declared]
    theirs = encodings(counters(hotspur, env, "-e", ",".join(names)))
    assert dict(zip(declared, theirs.values())) == declared


def test_libpfm_names_are_listed_and_take_their_attributes(hotspur, folder):
    env = make_sysfs(folder, PLAIN, (INTEL, 6, 0x2A)) | {"LIBPFM_FORCE_PMU": "snb"}
    listed = [row["event"] for row in answer(hotspur, env, "latency")["rows"]]
    assert any(name.startswith("MEM_TRANS_RETIRED.") for name in listed)
    name = "MEM_TRANS_RETIRED:LATENCY_ABOVE_THRESHOLD:ldlat=64"
    row = counters(hotspur, env, "-e", f"{name}:pp")[name]
    assert (row["config"], row["config1"]) == ("0x1cd", "0x40")


@pytest.mark.parametrize(
    "cpu, shares_cores, width, warning",
    [
        ((AMD, 0x1A, 0x44), True, 8, None),
        ((AMD, 0x19, 0x21), False, 0, "No top-down events"),
        ((INTEL, 6, 0x55), True, 4, "other thread"),
    ],
)
def test_uarch_says_what_a_core_lacks(hotspur, folder, cpu, shares_cores, width, warning):
    env = make_sysfs(folder, PLAIN, cpu, shares_cores)
    found = answer(hotspur, env, "--no-probe", "--analysis", "uarch")
    assert found["rows"][0]["slots"] == width
    assert [warning in text for text in found["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize(
    "typed, complaint",
    [
        ("cylces", "did you mean 'cycles'"),
        ("no_such_thing_at_all", "'hotspur events' lists"),
        ("", "name is missing"),
        ("cycles,,branches", "name is missing"),
        ("{cycles,{branches}}", "cannot hold another"),
        ("cycles}", "out of place"),
        ("cpu/event=0x3c", "a slash must end"),
        ("cpu/event=0x100/", "too large"),
        ("cpu/event=zero/", "takes a number"),
        ("cpu/colour=1/", "no field 'colour'"),
        ("cycles/period=0/", "from 1"),
        ("cycles:pppp", "highest precision"),
        ("{cycles}:x", "no modifier"),
        ("cycles,cycles", "twice"),
        ("cpu-clock/period=5/", "--frequency"),
        (",".join(f"r{code:x}" for code in range(1, 66)), "at most 64"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_list_gets_its_cause(hotspur, folder, typed, complaint):
    env = make_sysfs(folder, PLAIN)
    done = hotspur.run("events", "--no-probe", "-e", typed, env=env, status=None)
    assert done.returncode in (1, 2) and complaint in done.stderr
