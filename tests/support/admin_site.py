"""The admin console on a free port, beside a worker that shares only the store and LELEKA_HOME with it."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
from dialogue_client import WEDNESDAY_NOON, DialogueClient
from processes import TIMEOUT_SECONDS, find_free_port

from bot.admin.analytics import AnalyticsMiddleware
from bot.admin.app import serve_console
from bot.assistant import Assistant
from bot.store import open_store

SECRET = "a-secret-for-the-tests"
PASSWORD = "мій довгий пароль"


class Site:
    def __init__(self, store, worker, client):
        self.store, self.worker, self.client = store, worker, client
        self.url, self.booking_services = str(client.base_url), worker.services.booking_services
        self.analytics = AnalyticsMiddleware(worker, store, self.booking_services, WEDNESDAY_NOON.tzinfo)
        self.dialogue = DialogueClient(store, self.analytics)
        self.sandbox_state = None

    async def get_json(self, path):
        await self.analytics.flush_pending(self.dialogue.now)
        return (await self.client.get(f"/api/{path}")).raise_for_status().json()

    async def post_json(self, path, status=200, **body):
        await self.analytics.flush_pending(self.dialogue.now)
        response = await self.client.post(f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        self.worker.attach_store(self.store)  # Skips the worker's one-second reload interval.
        return response.json()

    async def post_file(self, path, name, content, status=200, **fields):
        parts = {"fields": (None, json.dumps(fields)), "file": (name, content)}
        response = await self.client.post(f"/api/{path}", files=parts)
        assert response.status_code == status, response.text
        return response.json()

    def use_token(self, token):
        self.client.headers["Authorization"] = f"Bearer {token}"
        return token

    async def sign_in_as(self, name, is_admin=False):
        """Create an account, and send further requests as its owner."""
        await self.post_json("staff/add", login=name, name=name, password=PASSWORD, is_admin=is_admin)
        return self.use_token((await self.post_json("sign-in", login=name, password=PASSWORD))["token"])

    async def wait_for_job(self, name, **expected_fields):
        """With no `expected_fields`, wait until the job ends."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while True:
                job = (await self.client.get(f"/api/jobs/{name}")).json() or {}  # Missing while Redis is restored.
                has_ended = job.get("status", "running") != "running"
                if job.items() >= expected_fields.items() if expected_fields else has_ended:
                    return job
                await asyncio.sleep(0.05)

    async def run_job(self, path, name, **body):
        await self.post_json(path, **body)
        return await self.wait_for_job(name)

    async def send_sandbox_event(self, text=None, payload=None):
        event = {"type": "text", "text": text} if text else {"type": "press", "payload": payload}
        turn = await self.post_json("trial", chat="one", event=event, state=self.sandbox_state)
        self.sandbox_state = turn["state"]
        return turn

    async def send_as_chat(self, chat, *texts):
        self.dialogue.chat = chat
        return await self.dialogue.send_text(*texts)

    async def get_review_reasons(self):
        return {item["text"]: item["reason"] for item in (await self.get_json("queue"))["items"]}


@asynccontextmanager
async def open_site(settings):
    port, worker = find_free_port(), Assistant.from_settings(settings)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings))
        worker.attach_store(store)
        headers = {"Authorization": f"Bearer {SECRET}"}
        client = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=TIMEOUT_SECONDS
        )
        site = Site(store, worker, client)
        console_assistant = Assistant.from_settings(settings)
        await stack.enter_async_context(
            serve_console(console_assistant, store, lambda: site.dialogue.now, SECRET, "127.0.0.1", port)
        )
        await stack.enter_async_context(client)
        yield site
