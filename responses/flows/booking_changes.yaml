# Cancelling and changing a booking.
selection_dropped: Гаразд, цей варіант не бронюю.
holds:
  staff_only: "Бронь {{ code }} уже підтверджена, тож змінити чи скасувати її може лише менеджер{% if text %}: {{ text }}{% else %}.{% endif %}"
  unknown: Цієї броні вже немає.
  which: Яку бронь скасувати?
  kept: Бронь залишається.
  cancelled: "Бронь {{ code }} скасовано."
  cancel_failed: Не вдалося скасувати бронь, вона ще діє. Спробуйте трохи згодом.
  confirm_cancel: "Скасувати бронь {{ items|listed }}?"
  what_to_change: "Що змінити в броні {{ code }}: дату, рейс чи дані пасажирів? Вона діятиме, доки не оформимо нову."
  same_offer: "Цей рейс у вас уже заброньовано, код {{ code }}. Для іншої людини напишіть «ще один квиток»."
button:
  confirm_cancel: Так, скасувати
  keep: Ні, залишити
