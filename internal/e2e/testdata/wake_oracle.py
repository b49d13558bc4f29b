"""Scores recordings with pymicro-wakeword, the makers' own runtime.

Usage: wake_oracle.py MANIFEST... < paths of 16 kHz mono WAV files, one a line

Prints a JSON object. For each file, `wakes` holds how often each model fired from a
fresh state. `seconds` is the processor time that the listening alone took.
"""

import json
import sys
import time
import wave

from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures

REFRACTORY = 120  # frames of 10 ms, as in peep: the runtime has none of its own


def count(samples: bytes, models: list[MicroWakeWord]) -> list[int]:
    """Count each model's wakes in one recording."""
    wakes, deaf_until = [0] * len(models), [0] * len(models)
    for now, frame in enumerate(MicroWakeWordFeatures().process_streaming(samples)):
        for i, model in enumerate(models):
            if model.process_streaming(frame) and now >= deaf_until[i]:
                wakes[i], deaf_until[i] = wakes[i] + 1, now + REFRACTORY
    return wakes


def main() -> None:
    """Listen to each file that standard input names."""
    models = [MicroWakeWord.from_config(manifest) for manifest in sys.argv[1:]]
    wakes, seconds = [], 0.0
    for path in sys.stdin.read().splitlines():
        with wave.open(path, "rb") as recording:
            samples = recording.readframes(recording.getnframes())
        for model in models:
            model.reset()
        began = time.process_time()
        wakes.append(count(samples, models))
        seconds += time.process_time() - began
    json.dump({"wakes": wakes, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
