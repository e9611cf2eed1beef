"""A Bot API on loopback. It repeats an update until an offset confirms it, and fails when told to."""

import asyncio
import itertools
import json
import time
from collections import defaultdict
from contextlib import suppress

from aiohttp import web
from processes import TIMEOUT_SECONDS, find_free_port, wait_until

TOKEN = "4242:loopback-only_TOKEN"
ME = {"id": 4242, "is_bot": True, "first_name": "Лелека", "username": "leleka_bot"}
SIZE = {"width": 1, "height": 1}


def build_user(user_id):
    return {"id": user_id, "is_bot": False, "first_name": "Тест"}


def build_chat(chat_id):
    return {"id": chat_id, "type": "private" if chat_id > 0 else "supergroup"}


def describe_charge(invoice):
    amount = sum(price["amount"] for price in json.loads(invoice["prices"]))
    return {"currency": invoice["currency"], "total_amount": amount, "invoice_payload": invoice["payload"]}


def build_error_response(status, description="Refused", **parameters):
    body = {"ok": False, "error_code": status, "description": description, "parameters": parameters}
    return web.json_response(body, status=status)


class BotApi:
    def __init__(self):
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.url}
        self.unconfirmed = []
        self.calls = defaultdict(list)  # Method → the parameters of every call, refused or not.
        self.sent = defaultdict(list)  # Chat id → the messages that arrived.
        self.refusals = defaultdict(list)  # Method → responses to give first.
        self.unreachable = {}  # Chat id → the status that every message to it gets.
        self.files = {}  # File id → content.
        self.webhook = None
        self.conflicts = 0
        self._ids = itertools.count(1)
        self._changed = asyncio.Event()
        self._poller = None

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_post("/bot{token}/{method}", self._handle_request)
        app.router.add_get("/file/bot{token}/{file_id}", self._download_file)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def build_message(self, chat_id, text=None, sender=None, **fields):
        base = {"message_id": next(self._ids), "date": int(time.time()), "chat": build_chat(chat_id)}
        return base | {"from": build_user(sender or chat_id)} | ({} if text is None else {"text": text}) | fields

    def push_update(self, **content):
        update = {"update_id": next(self._ids), **content}
        self.repeat_update(update)
        return update

    def repeat_update(self, update):
        self.unconfirmed.append(update)
        self._changed.set()

    def send_text(self, chat_id, text=None, **fields):
        return self.push_update(message=self.build_message(chat_id, text, **fields))

    def press_button(self, chat_id, data, sender=None, **fields):
        query = {"id": f"q{next(self._ids)}", "from": build_user(sender or chat_id), "chat_instance": "1", "data": data}
        return self.push_update(callback_query=query | {"message": self.build_message(chat_id, "…", ME["id"])} | fields)

    def send_photo(self, chat_id, content=b"photo", **fields):
        return self.send_text(chat_id, **self.build_photo(content), **fields)

    def build_photo(self, content=b"photo"):
        """Return the fields of a message with a photo."""
        return {"photo": [self._store_file(b"thumbnail") | SIZE, self._store_file(content) | SIZE]}

    def build_document(self, content=b"%PDF-1.7", file_name="document.pdf"):
        return {"document": self._store_file(content) | {"file_name": file_name}}

    def start_checkout(self, invoice, **changes):
        """Press the Pay button of a sent `invoice`, and return the id of the query."""
        query = {"id": f"c{next(self._ids)}", "from": build_user(int(invoice["chat_id"]))}
        self.push_update(pre_checkout_query=query | describe_charge(invoice) | changes)
        return query["id"]

    async def wait_for_checkout_answer(self, query_id, timeout=TIMEOUT_SECONDS):
        calls = self.calls["answerPreCheckoutQuery"]
        return await wait_until(
            lambda: next((c for c in calls if c["pre_checkout_query_id"] == query_id), None), timeout
        )

    def send_payment(self, invoice, charge_id, **changes):
        ids = {"telegram_payment_charge_id": charge_id, "provider_payment_charge_id": f"provider-{charge_id}"}
        return self.send_text(int(invoice["chat_id"]), successful_payment=describe_charge(invoice) | ids | changes)

    def list_texts(self, chat_id):
        return [message["text"] for message in self.sent[chat_id]]

    async def wait_for_replies(self, chat_id, count):
        await wait_until(lambda: len(self.sent[chat_id]) >= count)
        return self.list_texts(chat_id)

    async def _handle_request(self, request):
        if request.match_info["token"] != TOKEN:
            return build_error_response(401, "Unauthorized")
        method, parameters = request.match_info["method"], dict(await request.post())
        self.calls[method].append(parameters)
        return self.refusals[method].pop(0) if self.refusals[method] else await self.handle_method(method, parameters)

    async def handle_method(self, method, parameters):
        match method:
            case "getMe":
                result = ME
            case "getUpdates":
                result = await self.get_updates(parameters)
            case "sendMessage":
                result = self._send_message(parameters)
            case "sendDocument" | "sendPhoto":
                result = self._send_file(method.removeprefix("send").lower(), parameters)
            case "sendInvoice":
                result = self._send_invoice(parameters)
            case "getFile" if parameters["file_id"] in self.files:
                result = dict.fromkeys(("file_id", "file_unique_id", "file_path"), parameters["file_id"])
            case "getFile":
                result = build_error_response(400, "Bad Request: invalid file_id")
            case "setWebhook" | "deleteWebhook":
                self.webhook, result = parameters.get("url"), True
            case "answerCallbackQuery" | "answerPreCheckoutQuery" | "sendChatAction" | "setMyCommands":
                result = True
            case _:
                result = build_error_response(404, "Not Found")
        return result if isinstance(result, web.Response) else web.json_response({"ok": True, "result": result})

    async def get_updates(self, parameters):
        if self.webhook:
            return build_error_response(409, "Conflict: can't use getUpdates method while webhook is active")
        offset = int(parameters.get("offset", 0))
        self.unconfirmed = [update for update in self.unconfirmed if update["update_id"] >= offset]
        self._poller = this_call = object()
        self._changed.set()  # Cuts off the call that was waiting.
        self._changed = asyncio.Event()
        if not self.unconfirmed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), int(parameters["timeout"]))
        if self._poller is not this_call:
            self.conflicts += 1
            return build_error_response(409, "Conflict: terminated by other getUpdates request")
        return self.unconfirmed[:100]

    async def _download_file(self, request):
        content = self.files.get(request.match_info["file_id"]) if request.match_info["token"] == TOKEN else None
        return web.Response(status=404) if content is None else web.Response(body=content)

    def _store_file(self, content):
        file_id = f"file-{next(self._ids)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id}

    def _send_file(self, kind, parameters):
        """The sent message has `content`, the `file_name` of an upload, and its caption as `text`."""
        source, caption = parameters[kind], parameters.get("caption", "")
        is_upload = isinstance(source, web.FileField)
        content = source.file.read() if is_upload else self.files.get(source)
        if not content or len(caption.encode("utf-16-le")) > 2 * 1024:
            return build_error_response(400, "Bad Request: wrong file identifier, or the caption is too long")
        details = {"text": caption, "content": content, "file_name": source.filename if is_upload else None}
        response = self._deliver_message(parameters | details)
        fields = self.build_photo(content) if kind == "photo" else self.build_document(content, details["file_name"])
        return response | fields if isinstance(response, dict) else response

    def _send_invoice(self, parameters):
        """The sent message has its description as `text`."""
        limits = {"title": 32, "description": 255, "payload": 128, "provider_token": 256}
        if not all(0 < len(parameters.get(name, "")) <= limit for name, limit in limits.items()):
            return build_error_response(400, "Bad Request: PAYMENT_PROVIDER_INVALID, or a field's length is wrong")
        return self._deliver_message(parameters | {"text": parameters["description"]})

    def _send_message(self, parameters):
        if not 0 < len(parameters["text"].encode("utf-16-le")) <= 2 * 4096:
            return build_error_response(400, "Bad Request: message is empty or too long")
        return self._deliver_message(parameters)

    def _deliver_message(self, parameters):
        keyboard = json.loads(parameters.get("reply_markup", "{}")).get("inline_keyboard", [])
        buttons = {button["text"]: button["callback_data"] for row in keyboard for button in row}
        if not all(0 < len(data.encode()) <= 64 for data in buttons.values()):
            return build_error_response(400, "Bad Request: BUTTON_DATA_INVALID")
        chat_id = int(parameters["chat_id"])
        if chat_id in self.unreachable:
            return build_error_response(self.unreachable[chat_id], "chat not found")
        self.sent[chat_id].append(parameters | {"buttons": buttons, "at": time.time()})
        return self.build_message(chat_id, parameters["text"], ME["id"])
