"""Scores recordings with pymicro-wakeword, the makers' own runtime.

Usage: wake_oracle.py MANIFEST... < paths of 16 kHz mono WAV files, one a line

Prints one JSON array. For each file it holds, for each manifest, whether the
model fired from a fresh state.
"""

import json
import sys
import wave

from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures


def decide(path: str, models: list[MicroWakeWord]) -> list[bool]:
    """Say of each model whether it fires on one recording."""
    with wave.open(path, "rb") as recording:
        samples = recording.readframes(recording.getnframes())
    frames = list(MicroWakeWordFeatures().process_streaming(samples))
    for model in models:
        model.reset()
    return [any(map(model.process_streaming, frames)) for model in models]


def main() -> None:
    """Decide on each file that standard input names."""
    models = [MicroWakeWord.from_config(manifest) for manifest in sys.argv[1:]]
    paths = sys.stdin.read().splitlines()
    json.dump([decide(path, models) for path in paths], sys.stdout)


if __name__ == "__main__":
    main()
