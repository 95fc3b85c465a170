"""Build the language models in src/inkgrep/language/lexicons, and calibrate the decoder for the shipped weights.

    python tools/build_lexicons.py WORK [ENGLISH]

WORK is the folder of `inkgrep model prepare`. ENGLISH is SCOWL's word list, which Debian installs as
/usr/share/dict/american-english. Without it the lexicons stay, and are only calibrated.
"""

import argparse
import json
import tempfile
from pathlib import Path

import inkgrep
from inkgrep.language.lexicon import CONFIDENCE, LEXICONS
from inkgrep.training.calibration.decoder import calibrate_decoder
from inkgrep.training.data.corpus import held_out_pages
from inkgrep.training.data.packs import ImagePack
from inkgrep.training.release.lexicons import write_lexicons


def main(work: Path, english: Path | None) -> None:
    pages = ImagePack(work / "real-pages")
    held_out = held_out_pages(pages)
    if english:
        learnt = (record for page, record in enumerate(pages.records) if page not in held_out)
        lines = ((record["set"], line["text"]) for record in learnt for line in record["lines"])
        write_lexicons(lines, english.read_text("utf-8"), LEXICONS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = inkgrep.Index(folder)
        index.add(*(pages.records[page]["path"] for page in sorted(held_out)))
        CONFIDENCE.write_text(json.dumps(calibrate_decoder(index), indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("english", type=Path, metavar="ENGLISH", nargs="?")
    main(**vars(parser.parse_args()))
