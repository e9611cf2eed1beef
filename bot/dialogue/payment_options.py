"""The dialogue's view of the payment settings."""

from bot.settings import Settings
from policies.state.payment_options import PaymentOptions


def build_payment_options(settings: Settings, is_telegram: bool) -> PaymentOptions:
    """BotFather's payment tokens contain `:LIVE:` or `:TEST:`."""
    token = settings.telegram_payment_token.get_secret_value() if settings.telegram_payment_token else ""
    return PaymentOptions(
        transfer_details=settings.payment_details,
        accepts_files=is_telegram,
        has_invoices=bool(token) and is_telegram,
        is_live_provider=":LIVE:" in token,
        is_test_provider=":TEST:" in token,
        terms=settings.terms,
    )
