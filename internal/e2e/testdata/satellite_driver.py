"""satellite_driver.py PORT HEARD.wav: one turn of a satellite, by the reference Wyoming package.

It does what Home Assistant does, prints what it makes of each event, and saves the microphone.
"""

from __future__ import annotations

import asyncio
import math
import struct
import sys
import wave
from typing import Any

from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.pipeline import RunPipeline
from wyoming.satellite import PauseSatellite, RunSatellite
from wyoming.snd import Played
from wyoming.tts import Synthesize
from wyoming.wake import Detection

RATE = 22050


def tone(hertz: int, seconds: float) -> bytes:
    angles = (2 * math.pi * hertz * i / RATE for i in range(int(RATE * seconds)))
    return b"".join(struct.pack("<h", int(12000 * math.sin(a))) for a in angles)


async def expect(client: Any, kind: Any) -> Any:
    event = await client.read_event()
    assert event is not None and kind.is_type(event.type), f"{event} is no {kind.__name__}"
    return kind.from_event(event)


async def record(client: Any, path: str) -> None:
    start = await expect(client, AudioStart)
    with wave.open(path, "wb") as heard:
        heard.setparams((start.channels, start.width, start.rate, 0, "NONE", ""))
        while not AudioStop.is_type((event := await client.read_event()).type):
            heard.writeframes(AudioChunk.from_event(event).audio)


async def main(port: str, heard: str) -> None:
    async with AsyncTcpClient("127.0.0.1", int(port)) as client:
        for message in (Describe(), Ping("hello"), RunSatellite()):
            await client.write_event(message.event())
        info = await expect(client, Info)
        print(f"{info.satellite.name} in {info.satellite.area}")
        print((await expect(client, Pong)).text)

        phrases = {model.name: model.phrase for model in info.wake[0].models}
        print(phrases[(await expect(client, Detection)).name])
        run = await expect(client, RunPipeline)
        print(f"{run.start_stage.value} to {run.end_stage.value}")
        await client.write_event(Transcribe(language="en").event())
        await record(client, heard)

        sound = AudioChunk(RATE, 2, 1, tone(2000, 1))
        reply = (Synthesize("Quite so."), AudioStart(RATE, 2, 1), sound, AudioStop())
        for message in (Transcript("He was not ill disposed."), *reply):
            await client.write_event(message.event())
        await expect(client, Played)
        print("played")
        await client.write_event(PauseSatellite().event())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
