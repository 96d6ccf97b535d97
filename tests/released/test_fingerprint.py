"""Today's command reads a release's fingerprint. Arguments: the release's folder, the command."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

SAVED, COMMAND = Path(sys.argv[1], "fingerprint.txt"), Path(sys.argv[2]).resolve()


class Fingerprint(unittest.TestCase):
    def test_every_released_kernel_is_still_there_with_its_hash(self) -> None:
        command = [COMMAND, "--json", "fingerprint", "--compare", SAVED]
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        today = {kernel["name"]: kernel for kernel in found["kernels"]}
        header, *lines = SAVED.read_text(encoding="ascii").splitlines()
        revised = found["fast_revision"] != int(header.split()[-1])
        self.assertTrue(lines)
        self.assertEqual(found["only_in_file"], [])
        for digest, name in map(str.split, lines):
            self.assertEqual(today[name]["saved"], digest, name)
            if not (revised and "_fast_" in name):
                self.assertEqual(today[name]["hash"], digest, name)
        self.assertTrue(found["ok"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
