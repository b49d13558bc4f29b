"""Drives a speaker with MiService, at the test server of channels/xiaoai.

Arguments: a user, a password, and the loopback URLs that stand in for HOSTS.
"""

from __future__ import annotations

import asyncio
import json
import logging
import sys
import time
from typing import Any
from urllib.parse import urlsplit

from miservice import MiAccount, MiIOService, MiNAService
from miservice.biohttp import ClientSession
from miservice.miaccount import UA_MINA

HOSTS = ("account.xiaomi.com", "api2.mina.mi.com", "userprofile.mina.mi.com", "api.io.mi.com")


class Loopback:
    """MiService's session, with each host swapped for its stand-in and any other refused."""

    def __init__(self, urls: list[str]) -> None:
        self.session = ClientSession()
        self.stand_ins = dict(zip(HOSTS, urls))

    def request(self, method: str, url: str, **options: Any) -> Any:
        host = urlsplit(url).netloc
        if host in self.stand_ins:
            url = url.replace(f"https://{host}", self.stand_ins[host], 1)
        if urlsplit(url).hostname != "127.0.0.1":
            raise ValueError(f"{host} has no stand-in")
        return self.session.request(method, url, **options)


async def last_query(account: Any, device: dict[str, str]) -> str:
    """MiService has no call for the history. Its users ask for it like this."""
    url = (
        f"https://{HOSTS[2]}/device_profile/v2/conversation?source=dialogu"
        f"&hardware={device['hardware']}&timestamp={int(time.time() * 1000)}&limit=2"
    )
    cookies = {
        "deviceId": device["deviceID"],
        "userId": account.token["userId"],
        "serviceToken": account.token["micoapi"][1],
    }
    async with account.request(url, cookies=cookies, headers={"User-Agent": UA_MINA}) as response:
        return str(json.loads((await response.json())["data"])["records"][0]["query"])


async def main(user: str, password: str, urls: list[str]) -> None:
    account = MiAccount(Loopback(urls), user, password, token_store=None, otp_callback=None)
    mina = MiNAService(account)
    [device] = await mina.device_list()
    speaker = device["deviceID"]
    print(device["name"], device["hardware"])
    print(await last_query(account, device))

    print("status", (await mina.player_get_status(speaker))["status"])
    await mina.player_pause(speaker)
    await mina.text_to_speech(speaker, '你好, "world" & co')
    for _ in range(3):
        print("status", (await mina.player_get_status(speaker))["status"])
    await MiIOService(account).miot_action(device["miotDID"], (5, 5), ["小爱同学", 0])

    logging.disable()
    stranger = MiAccount(Loopback(urls), user, "wrong", token_store=None, otp_callback=None)
    print("wrong password:", "taken" if await stranger.login("micoapi") else "refused")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
