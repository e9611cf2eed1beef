"""A smoke test against a Bot API emulator written by others, in case ours shares our misreadings."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx
from aiohttp import web
from aiohttp.test_utils import TestServer
from bot_api import TOKEN
from processes import TIMEOUT_SECONDS, UNLIMITED, Server, find_free_port, wait_until

SECRET = "smoke-secret"
# Its media store would need MinIO, and no media is sent.
EMULATOR = """
import sys, uvicorn
from telemelya.server.app import app, media_manager

async def stay_unconnected(): pass

media_manager.connect = stay_unconnected
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
"""


@asynccontextmanager
async def secret_relay(client, target):
    """telemelya leaves out the webhook's secret header, so a relay adds it."""

    async def forward(request):
        headers = {"X-Telegram-Bot-Api-Secret-Token": SECRET}
        return web.Response(
            status=(await client.post(target, content=await request.read(), headers=headers)).status_code
        )

    app = web.Application()
    app.router.add_post("/", forward)
    async with TestServer(app, host="127.0.0.1") as relay:
        yield str(relay.make_url("/"))


async def test_a_trip_is_found_chosen_and_held(telemelya_python, redis_url, tmp_path):
    api_port, port = find_free_port(), find_free_port()
    api_url = f"http://127.0.0.1:{api_port}"
    client = httpx.AsyncClient(base_url=f"{api_url}/api/v1/test", headers={"Authorization": "Bearer any"}, timeout=30)

    async def list_calls():
        return (await client.get("/responses")).json()["responses"]

    async def send_update(expected, **update):
        sent = await client.post("/send_update", params={"bot_token": TOKEN}, json={"chat_id": 1, **update})
        assert sent.json()["delivery"]["status_code"] == 200
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while not (found := [call for call in await list_calls() if expected in (call.get("text") or "")]):
                await asyncio.sleep(0.05)
        return found[-1]

    def first_button(reply):
        markup = reply["reply_markup"]
        return (json.loads(markup) if isinstance(markup, str) else markup)["inline_keyboard"][0][0]["callback_data"]

    async with client, secret_relay(client, f"http://127.0.0.1:{port}/webhooks/telegram") as relay_url:
        settings = UNLIMITED | {
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_API_URL": api_url,
            "LELEKA_WEBHOOK_URL": relay_url,
            "LELEKA_WEBHOOK_SECRET": SECRET,
            "LELEKA_HTTP_PORT": str(port),
            "LELEKA_EXPLORATION": "0",
        }
        with Server(tmp_path, {"REDIS_URL": redis_url}, ("-c", EMULATOR, str(api_port)), telemelya_python) as emulator:
            await wait_until(lambda: "Uvicorn running" in emulator.output)
            with Server(tmp_path, settings) as server:
                await server.wait_until_ready()
                await send_update("Лелека", command="/start")
                offers = await send_update("ДЕМО", text="з Варшави до Лондона завтра, один дорослий")
                await send_update("прізвище", callback_data=first_button(offers))
                await send_update("телефон", text="Olena Koval")
                question = await send_update("OLENA KOVAL", text="+380501234567")
                await send_update("Заброньовано", callback_data=first_button(question))
                assert "answerCallbackQuery" in [call["method"] for call in await list_calls()]
