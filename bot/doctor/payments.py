"""The payment settings. Telegram offers no way to check a provider's token without sending an invoice."""

from collections.abc import AsyncIterator

from bot.dialogue.payment_options import build_payment_options
from bot.doctor.findings import Finding, report_failure, report_ok, report_warning
from bot.settings import Settings

TOKEN_FIX = "Copy the token from @BotFather: Bot Settings, Payments."


async def check_payments(settings: Settings) -> AsyncIterator[Finding]:
    options = build_payment_options(settings, is_telegram=True)
    methods = ["invoices"] * options.has_invoices + ["bank transfers"] * bool(options.transfer_details)
    if not methods:
        yield report_ok("not set, so a hold says that a manager will get in touch")
        return
    yield report_ok(" and ".join(methods))
    if settings.staff_chat is None:
        text = "with no staff chat, receipts and refund tasks show only in the admin console"
        yield report_warning(text, "Set LELEKA_STAFF_CHAT.")
    if not options.has_invoices:
        return
    if settings.terms is None:
        yield report_warning("/terms gives a general text", "Put your terms of sale, or a link, in LELEKA_TERMS.")
    if settings.contact is None and settings.staff_chat is None:
        yield report_warning("/support names nobody, and Telegram requires it to", "Set LELEKA_CONTACT.")
    if settings.telegram_bot_token is None:
        yield report_failure("invoices need the Telegram bot", "Set TELEGRAM_BOT_TOKEN.")
    elif options.is_test_provider:
        yield report_warning("TELEGRAM_PAYMENT_TOKEN is a test token, so a test card pays for your seats", TOKEN_FIX)
    elif not options.is_live_provider:
        yield report_warning("TELEGRAM_PAYMENT_TOKEN contains neither :LIVE: nor :TEST:", TOKEN_FIX)
