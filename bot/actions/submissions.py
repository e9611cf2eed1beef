"""The action that passes a traveller's receipt, special request or file to staff."""

from datetime import datetime

from msgspec import Struct

from bot.actions.base import BuiltInAction
from bot.messages import Attachment
from common.errors import InputError
from policies.commands import Submission, SubmitToStaff


class SubmissionRequest(Struct, frozen=True):
    command: SubmitToStaff
    now: datetime


class SubmissionResult(Struct, frozen=True):
    is_accepted: bool


class PassSubmission(BuiltInAction):
    NAME = "action_submit_to_staff"
    REQUEST_TYPE = SubmissionRequest

    async def handle_request(self, request: SubmissionRequest) -> SubmissionResult:
        command, now, service = request.command, request.now, self.services.booking_service
        file = command.file and Attachment(
            "photo" if command.file.kind == "photo" else "document", command.file.file_id
        )
        try:
            if command.submission is Submission.RECEIPT and file:
                await service.payments.submit_receipt(command.code, file, now)
            elif command.submission is Submission.REQUEST:
                await service.correspondence.add_request(command.code, command.kind, command.text, now)
            elif command.submission is Submission.WITHDRAWAL:
                await service.correspondence.withdraw_requests(command.code, command.kind, now)
            elif file:
                await service.correspondence.forward_file(command.code, command.text, file, now)
        except InputError:
            return SubmissionResult(is_accepted=False)
        return SubmissionResult(is_accepted=True)
