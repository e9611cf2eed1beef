"""The channels' settings, the bot's token and webhook, and the staff chat. Nothing is sent, and no update is read."""

from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from telegram import Bot, Chat, ChatMember, ChatMemberRestricted
from telegram.error import BadRequest, ChatMigrated, Forbidden, TelegramError

from bot.channels.telegram.client import open_bot
from bot.doctor.findings import Finding, report_failure, report_ok, report_warning
from bot.service import check_settings
from bot.settings import Settings

MEMBERSHIP_FIX = "Add the bot to the staff's group, send /chatid there, and put the answer in .env."


async def check_channels(settings: Settings) -> AsyncIterator[Finding]:
    check_settings(settings)
    yield report_ok(f"complete; LELEKA_HOME is {settings.home}")


async def check_bot(settings: Settings) -> AsyncIterator[Finding]:
    if (token := settings.telegram_bot_token) is None:
        return
    async with open_bot(token.get_secret_value(), str(settings.telegram_api_url)) as bot:
        yield report_ok(f"the token is @{bot.username}'s")
        try:
            webhook = await bot.get_webhook_info()
        except TelegramError as error:
            yield report_failure(
                f"getWebhookInfo failed ({type(error).__name__})", "Check the network and TELEGRAM_API_URL."
            )
            return
    host = urlsplit(webhook.url).hostname  # The path may be someone's secret.
    if webhook.url and settings.webhook_url is None:
        fix = "If the bot is not running there, start it once with `leleka serve --delete-webhook`."
        yield report_failure(f"a webhook to {host} blocks polling", fix)
    elif webhook.url and webhook.url != str(settings.webhook_url):
        yield report_warning(
            f"another webhook is set, to {host}", "`leleka serve` replaces it: stop whatever runs there."
        )
    elif webhook.last_error_message and webhook.pending_update_count:
        fix = "Start `leleka serve`, and check that LELEKA_WEBHOOK_URL leads to LELEKA_HTTP_PORT."
        yield report_warning(f"updates are waiting, as the webhook fails: {webhook.last_error_message}", fix)


async def check_staff_chat(settings: Settings) -> AsyncIterator[Finding]:
    if settings.staff_chat is None:
        yield report_ok("not set, so no chat is handed to a person")
    elif (token := settings.telegram_bot_token) is None:
        yield report_failure("it needs the Telegram bot", "Set TELEGRAM_BOT_TOKEN, or unset LELEKA_STAFF_CHAT.")
    else:
        async with open_bot(token.get_secret_value(), str(settings.telegram_api_url)) as bot:
            yield await _check_membership(bot, settings.staff_chat)


async def _check_membership(bot: Bot, chat_id: int) -> Finding:
    try:
        chat = await bot.get_chat(chat_id)
        member = None if chat.type == Chat.PRIVATE else await bot.get_chat_member(chat_id, bot.id)
    except ChatMigrated as moved:
        return report_failure("the group has a new id", f"Set LELEKA_STAFF_CHAT={moved.new_chat_id}.")
    except (BadRequest, Forbidden) as error:
        return report_failure(f"the bot cannot see chat {chat_id}: {error}", MEMBERSHIP_FIX)
    if member and member.status in (ChatMember.LEFT, ChatMember.BANNED):
        return report_failure(f"the bot is not in «{chat.effective_name}»", MEMBERSHIP_FIX)
    rights = member if isinstance(member, ChatMemberRestricted) else chat.permissions
    if member and member.status != ChatMember.ADMINISTRATOR and rights and not rights.can_send_messages:
        return report_failure(
            f"the bot may not write in «{chat.effective_name}»", "Allow it in the group's permissions."
        )
    return report_ok(f"the bot can write in «{chat.effective_name}»")
