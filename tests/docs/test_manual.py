"""The manual's links lead somewhere, and the pages that scripts write are current."""

import re
import sys
import unittest
from functools import cache

from run_snippets import FENCE, ROOT

sys.path.insert(0, str(ROOT / "tools/docs"))
import appendix
import headlines
import reference

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def text_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


@cache
def anchors_of(page):
    """As GitHub names them."""
    anchors = set()
    for heading in re.findall(r"(?m)^#+ (.*)", text_of(page)):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = base = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{base}-{repeats}"
        anchors.add(anchor)
    return anchors


def links_of(page):
    """Each relative link, as a file and an anchor."""
    text = re.sub(r"`[^`\n]*`", "code", text_of(page))
    for link in re.findall(r"(?<!\\)\]\((?!\w+:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


class Links(unittest.TestCase):
    maxDiff = None

    def test_every_relative_link_leads_to_a_file_and_a_heading(self):
        links = [(page, *link) for page in PAGES for link in links_of(page)]
        self.assertGreater(len(links), 200)
        broken = [
            f"{page.relative_to(ROOT)}: {file.name}#{anchor}"
            for page, file, anchor in links
            if not file.exists() or (anchor and anchor not in anchors_of(file))
        ]
        self.assertEqual(broken, [])

    def test_every_page_can_be_reached_from_the_readme(self):
        reached = [ROOT / "README.md"]
        for page in reached:
            reached += {file for file, _ in links_of(page) if file in PAGES} - set(reached)
        self.assertEqual([page.name for page in PAGES if page not in reached], [])


class GeneratedPages(unittest.TestCase):
    def test_the_references_are_current(self):
        stale = [p.name for p, text in reference.pages().items() if p.read_text("utf-8") != text]
        self.assertEqual(stale, [], "run ./dev reference")

    def test_the_c_reference_has_every_exported_function(self):
        exported = (ROOT / "tests/install/symbols.txt").read_text().split()
        declared = re.findall(r"(\w+)\(", reference.pages()[ROOT / "docs/reference/c.md"])
        self.assertEqual(set(exported) - set(declared), set())

    def test_the_readme_has_the_figures_of_the_appendix(self):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        self.assertEqual(readme, headlines.with_headlines(readme, appendix.written_pages()))

    def test_each_benchmark_has_its_page(self):
        self.assertEqual(appendix.written_pages().keys(), {*appendix.PAGES, "operators"})

    def test_no_page_shows_the_projects_own_limits(self):
        verdicts = re.compile(r"(?im)\| *(met|target, at \w+) *\|$")
        self.assertEqual([page.name for page in PAGES if verdicts.search(text_of(page))], [])


class Appendix(unittest.TestCase):
    OUTPUT = """\
## fft

### Times on avx2

| n   | samebits | peer  | ratio | target | met |
|-----|----------|-------|-------|--------|-----|
| 16  | 1,000    | 4,000 | 0.25  | <= 2   | yes |
| 400 | 8.0 (1)  | 2.0   | 4.00  | <= 2   | NO  |
| 729 | 3.0      | -     | -     | -      | -   |

### Our time over the peer's

| group | kernel | ratio | target | met |
|-------|--------|-------|--------|-----|
| tuned | exp    | 0.50  | <= 2   | yes |
"""

    def test_a_page_has_its_command_cpu_target_and_figures_but_no_verdict(self):
        page = appendix.page_of("fft", self.OUTPUT, "Some CPU")
        self.assertIn("`./dev bench fft`.\nCPU: Some CPU. Target: `avx2`.", page)
        self.assertEqual(
            page[page.index("\n## ") :],
            "\n## Times on avx2\n\n| n | samebits | peer | ratio |\n|---|---|---|---|\n"
            "| 16 | 1,000 | 4,000 | 0.25 |\n"
            "| 400 | 8.0 (1) | 2.0 | 4.00 |\n| 729 | 3.0 | - | - |\n",
        )

    def test_a_headline_is_the_geometric_mean_of_our_time_over_the_peers(self):
        for row, expected in ("^16", 0.25), ("^400", 4), ("", 1):
            for column in ("ratio", False), ("peer", True):
                headline = headlines.Headline("", "", "fft", "Times", row, *column)
                self.assertAlmostEqual(headlines.ratio_of(headline, self.OUTPUT), expected)

    def test_output_that_lacks_a_table_a_target_or_a_headline_is_refused(self):
        with self.assertRaisesRegex(SystemExit, "no table"):
            appendix.page_of("fft", "avx2: it crashed", "")
        with self.assertRaisesRegex(SystemExit, "which target"):
            appendix.page_of("fft", self.OUTPUT.replace("avx2", "it"), "")
        with self.assertRaisesRegex(SystemExit, "lack a figure"):
            headlines.ratio_of(headlines.Headline("", "", "fft", "Times", "^729"), self.OUTPUT)


unittest.main()
