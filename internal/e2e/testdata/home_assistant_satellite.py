"""home_assistant_satellite.py FOLDER HTTP_PORT SATELLITE_PORT: Home Assistant's Assist, with peep.

The Wyoming integration, the pipeline and the intents are real. The speech server is scripted:
each line on standard input is what it hears next, "hang" to never answer, or "announce TEXT".
It prints each change of the satellite's state.
"""

from __future__ import annotations

import asyncio
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import assist_pipeline
from wyoming import info
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import async_read_event, async_write_event

HOST = "127.0.0.1"
script: list[str] = []


def describe() -> Any:
    entry = ("scripted", info.Attribution("peep", ""), True, None, None)
    asr = info.AsrProgram(*entry, [info.AsrModel(*entry, ["en"])])
    return info.Info(asr=[asr], tts=[info.TtsProgram(*entry, [info.TtsVoice(*entry, ["en"])])])


async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    heard = 0.0
    while event := await async_read_event(reader):
        answer = []
        if event.type == "describe":
            answer = [describe()]
        elif event.type == "audio-chunk":
            heard += AudioChunk.from_event(event).seconds
        elif event.type == "audio-stop":
            text = script.pop(0) if script and heard > 1 else ""
            print(f"recognised {text!r}", flush=True)
            answer = [] if text == "hang" else [Transcript(text)]
        elif event.type == "synthesize":
            square = (b"\x00\x30" * 4 + b"\x00\xd0" * 4) * 2000  # a second of 2 kHz
            answer = [AudioStart(16000, 2, 1), AudioChunk(16000, 2, 1, square), AudioStop()]
        for message in answer:
            await async_write_event(message.event(), writer)


async def speech_server(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(ConnectionError):  # a run that is cancelled just leaves
        await converse(reader, writer)


async def start(folder: str, http_port: int) -> Any:
    Path(folder, "configuration.yaml").touch()
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    hass.config.internal_url = f"http://{HOST}:{http_port}"
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    http = {"http": {"server_host": [HOST], "server_port": http_port}}
    for integration in ("homeassistant", "http", "wyoming"):
        assert await bootstrap.async_setup_component(hass, integration, http)
    assert hass.http.server_host == [HOST]
    await hass.async_start()
    return hass


async def add(hass: Any, port: int) -> None:
    flow = await hass.config_entries.flow.async_init("wyoming", context={"source": "user"})
    await hass.config_entries.flow.async_configure(flow["flow_id"], {"host": HOST, "port": port})


async def main(folder: str, http_port: str, satellite_port: str) -> None:
    hass = await start(folder, int(http_port))
    server = await asyncio.start_server(speech_server, HOST, 0)
    await add(hass, server.sockets[0].getsockname()[1])
    pipeline = await assist_pipeline.async_create_default_pipeline(
        hass, "stt.scripted", "tts.scripted", "scripted"
    )
    hass.data["assist_pipeline"].pipeline_store.async_set_preferred_item(pipeline.id)

    @core.callback  # type: ignore[untyped-decorator]
    def show(event: Any) -> None:
        if (state := event.data["new_state"]) and state.domain == "assist_satellite":
            print(f"{state.entity_id} = {state.state}", flush=True)

    hass.bus.async_listen("state_changed", show)
    await add(hass, int(satellite_port))
    while line := (await asyncio.to_thread(sys.stdin.readline)).strip():
        if line.startswith("announce "):
            data = {"entity_id": hass.states.async_entity_ids("assist_satellite")}
            data["message"] = line.removeprefix("announce ")
            await hass.services.async_call("assist_satellite", "announce", data, blocking=True)
            print("announced", flush=True)
        else:
            script.append(line)
    await hass.async_stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
