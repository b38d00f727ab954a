"""Makes up what sysfs says of a CPU and its performance monitoring units."""

INTEL, AMD = 0, 2
INTEL_FORMAT = {
    "event": "config:0-7",
    "umask": "config:8-15",
    "edge": "config:18",
    "any": "config:21",
    "cmask": "config:24-31",
    "ldlat": "config1:0-15",
}
AMD_FORMAT = {"event": "config:0-7,32-35", "umask": "config:8-15"}


def make_sysfs(folder, units, cpu=(INTEL, 6, 0), shares_cores=False):
    """`units` gives each one's type, and perhaps its cpus and events. Gives the environment."""
    root = folder / "sys"
    files = {
        "devices/system/cpu/modalias": "cpu:type:x86,ven%04Xfam%04Xmod%04X:feature:,0000" % cpu,
        "devices/system/cpu/smt/active": int(shares_cores),
    }
    for name, unit in units.items():
        own = {key: unit[key] for key in ["type", "cpus"] if key in unit}
        own |= {f"events/{event}": terms for event, terms in unit.get("events", {}).items()}
        fields = AMD_FORMAT if cpu[0] == AMD else INTEL_FORMAT
        own |= {f"format/{field}": bits for field, bits in fields.items()}
        files |= {f"bus/event_source/devices/{name}/{path}": text for path, text in own.items()}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{text}\n")
    return {"SYSFS_PATH": str(root)}
