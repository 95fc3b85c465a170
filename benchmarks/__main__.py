"""Print tables of accuracy and speed. SHARED holds the labelled pages (data/) and the scorer (tools/)."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import accuracy, candidates, feedback, inputs, learning, lines, queries, room, rows, scale, speed, text
from benchmarks.bench import Bench

PARTS = {
    "words": accuracy.words,
    "speed": speed.indexing,
    "queries": queries.queries,
    "lists": queries.names,
    "size": speed.size,
    "names": accuracy.names,
    "rows": rows.rows,
    "feedback": feedback.feedback,
    "recall": accuracy.recall,
    "text": text.text,
    "inputs": inputs.inputs,
    "sources": inputs.sources,
    "parts": accuracy.parts,
    "pictures": accuracy.pictures,
    "methods": accuracy.methods,
    "lines": lines.lines,
    "train": learning.train,
    "train-words": learning.words,
    "adapt": learning.adapt,
    "reliability": accuracy.reliability,
    "room": room.room,
    "previews": room.previews,
    "candidates": candidates.candidates,
    "scale": scale.scale,
    "library": scale.library,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("shared", type=Path)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default the first three")
parser.add_argument("--peer-python", default=sys.executable, help="a Python that has RapidOCR")
parser.add_argument("--work", type=Path, help="keeps indexes between runs; empty it when the model changes")
options = parser.parse_intermixed_args()
with tempfile.TemporaryDirectory() as scratch:
    bench = Bench(options.shared.resolve(), options.work or Path(scratch), options.peer_python)
    for part in options.parts or list(PARTS)[:3]:
        print(f"\n## {part}\n\n| measure | value |\n|---|---|")
        for measure, value in PARTS[part](bench):
            print(f"| {measure} | {value} |", flush=True)
