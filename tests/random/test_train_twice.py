"""Runs examples/train_twice.c as a user would. Arguments: the program and its hash."""

import os
import subprocess
import sys
import unittest

PROGRAM, HASH = sys.argv[1:]
TARGETS = "scalar", "avx2", "avx512", "neon", "sve"  # one that the CPU lacks is ignored


def train(*arguments: str, **environment: str) -> dict[str, str]:
    """The report's lines, by their labels."""
    result = subprocess.run(
        [PROGRAM, *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return dict(line.split(": ") for line in result.stdout.splitlines())


class TrainTwice(unittest.TestCase):
    def test_the_runs_match_and_the_loss_falls(self) -> None:
        for report in train(), train("--reshuffle"):
            self.assertEqual(report["weights match"], "yes")
            self.assertEqual(report["predictions match"], "yes")
            losses = [float(loss) for loss in report["losses"].split()]
            self.assertEqual(len(losses), 6)
            self.assertLess(losses[-1], losses[0] / 10)

    def test_the_hash_is_the_same_on_every_target_and_thread_count(self) -> None:
        seen = set()
        for target in TARGETS:
            for threads in "1", "2", "3", "8":
                report = train(SAMEBITS_TARGET=target, SAMEBITS_THREADS=threads)
                self.assertEqual(report["hash"], HASH, f"{target} with {threads} threads")
                seen.add(report["target"])
        self.assertIn("scalar", seen)
        print("targets that ran:", *sorted(seen))

    def test_an_unrelated_stream_changes_nothing(self) -> None:
        self.assertEqual(train("--unrelated")["hash"], HASH)

    def test_another_seed_or_order_changes_the_hash(self) -> None:
        self.assertNotEqual(train("--seed", "2027")["hash"], HASH)
        self.assertNotEqual(train("--reshuffle")["hash"], HASH)

    def test_a_wrong_hash_or_a_bad_seed_fails(self) -> None:
        for arguments in ("--expect", "0"), ("--seed", "-1"), ("--seed",):
            with self.assertRaises(subprocess.CalledProcessError):
                train(*arguments)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
