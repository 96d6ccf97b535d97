"""The source keeps to the layers and the names of docs/architecture.md."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(sys.argv.pop(1))
SOURCES = {
    path.relative_to(ROOT).as_posix(): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
    for folder in ("src", "kernels")
    for path in (ROOT / folder).rglob("*.[ch]")
}
FAMILIES = {name.split("/")[1] for name in SOURCES if name.startswith("src/")} - {
    "base",
    "frame",
    "dropin",
}


def may_include(name, header):
    if header.startswith(("samebits", "src/base/")) or header == "src/config.h":
        return True
    if name.startswith("src/base/"):
        return False
    if header.startswith("kernels/"):
        return True
    if name.startswith("kernels/"):
        return False
    if header.startswith("src/frame/") or Path(header).parent == Path(name).parent:
        return True
    return not name.startswith("src/frame/") and Path(header).name in ("internal.h", "loops.h")


def files_with(pattern):
    return {name for name, text in SOURCES.items() if re.search(pattern, text)}


def outside(names, *folders):
    return sorted(name for name in names if not name.startswith(folders))


class Layers(unittest.TestCase):
    def test_includes_go_one_way(self):
        includes = [
            (name, header)
            for name, text in SOURCES.items()
            for header in re.findall(r'#include "(.*)"', text)
        ]
        self.assertGreater(len(includes), 100)
        self.assertEqual([pair for pair in includes if not may_include(*pair)], [])

    def test_only_the_seam_meets_the_operating_system(self):
        headers = r"#include <(pthread|sched|signal|time|unistd|sys/\w+)\.h>"
        calls = r"\b(malloc|calloc|aligned_alloc|free|getenv|fprintf)\("
        found = files_with(f"{headers}|{calls}")
        self.assertTrue(found)
        self.assertEqual(outside(found, "src/base/os/"), [])

    def test_only_the_frame_runs_threads(self):
        found = files_with(r"\b(sbi_on_threads|sb_threads|atomic_\w+)\b")
        self.assertTrue(found)
        self.assertEqual(outside(found, "src/base/", "src/frame/"), [])

    def test_only_the_start_of_a_call_reads_the_variant_or_guards(self):
        found = files_with(r"\b(sbi_variant|sbi_guard_enter)\(")
        starts = [
            "src/elementwise/api_scalar.c",
            "src/elementwise/plan.c",
            "src/random/api_discrete.c",
            "src/reduce/api.c",
        ]
        self.assertEqual(outside(found, "src/base/", "src/frame/work.c", "src/dropin/"), starts)

    def test_no_family_enters_the_public_functions_again(self):
        harmless = "type_size|type_name|stream_child|stream_child_at|accumulator_reset|tensor_of"
        found = files_with(rf"(?m)^ +[^\n]*\bsb_(?!({harmless})\()[a-z0-9_]+\(")
        self.assertEqual(outside(found, "src/base/", "src/frame/work.h", "src/dropin/"), [])


class Names(unittest.TestCase):
    def test_each_family_has_an_api_a_plan_and_lane_units(self):
        self.assertGreater(len(FAMILIES), 5)
        for family in FAMILIES:
            names = " ".join(Path(n).name for n in SOURCES if n.startswith(f"src/{family}/"))
            for wanted in r"\bapi(_\w+)?\.c", r"\bplan\.c", r"\bplan\.h", r"_lanes\.c":
                self.assertRegex(names, wanted, family)

    def test_just_the_lane_units_are_called_lanes(self):
        units = {name for name in SOURCES if name.endswith("_lanes.c")}
        defining = files_with(r"SBI_PER_VARIANT\(|DEFINE_(MAP|LOOP)\(|IS_ORDINARY\(")
        self.assertEqual({name for name in defining if name.endswith(".c")}, units)

    def test_every_file_of_tests_is_called_test_topic(self):
        paths = [*ROOT.glob("tests/**/*"), *ROOT.glob("python/tests/**/*")]
        holding = [
            path
            for path in paths
            if path.suffix in (".c", ".py")
            and re.search(r"(?m)^Test\(|^\s*def test_", path.read_text())
        ]
        self.assertGreater(len(holding), 30)
        self.assertEqual([path for path in holding if not path.name.startswith("test_")], [])


unittest.main()
