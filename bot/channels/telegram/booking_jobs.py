"""The items of the `namespace:booking:CODE` queues: what the staff chat does to a booking, and failed deliveries."""

from msgspec import Struct

from bot.messages import Attachment
from bot.store.base import QueueMessage
from common.versioning import VersionedFormat

QUEUE_KIND = "booking"


class StaffPress(Struct, frozen=True, tag="press"):
    code: str
    action: str
    subject: str
    actor: str


class StaffReply(Struct, frozen=True, tag="reply"):
    code: str
    text: str
    attachment: Attachment | None
    actor: str


class DeliveryFailure(Struct, frozen=True, tag="failure"):
    """Telegram refused a message or an invoice for the booking's traveller."""

    code: str
    is_invoice: bool


BookingJob = StaffPress | StaffReply | DeliveryFailure
JOB_FORMAT = VersionedFormat[BookingJob]("the booking job", BookingJob, serialization="msgpack")


def build_job_message(namespace: str, job: BookingJob) -> QueueMessage:
    return QueueMessage(f"{namespace}:{QUEUE_KIND}:{job.code}", JOB_FORMAT.encode(job))
