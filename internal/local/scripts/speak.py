"""speak.py VOICE OUT.wav WAKE QUESTION: record someone asking peep a question."""

from __future__ import annotations

import sys
import wave

from piper import PiperVoice, SynthesisConfig


def main(model: str, path: str, wake: str, question: str) -> None:
    voice = PiperVoice.load(model)
    # With no noise a text always sounds the same, so a wake phrase that fires always does.
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
    rate = voice.config.sample_rate

    def silence(seconds: float) -> bytes:
        return bytes(2 * int(seconds * rate))

    def speech(text: str) -> bytes:
        return b"".join(chunk.audio_int16_bytes for chunk in voice.synthesize(text, steady))

    with wave.open(path, "wb") as out:
        out.setparams((1, 2, rate, 0, "NONE", ""))
        out.writeframes(silence(1.5) + speech(wake) + silence(0.6) + speech(question) + silence(2))


if __name__ == "__main__":
    main(*sys.argv[1:])
