# Text that staff read when they teach the bot in the admin console. These are `str.format` templates.
stale_model: "Ця модель уже не працює. Оновіть сторінку."

alias.too_many: "Назв уже {max_count}. Видаліть непотрібні."
alias.invalid: "Назва — це до {max_word_count} слів без лапок, від {min_length} до {max_length} літер."
alias.known: "Назву «{alias}» бот уже знає."
alias.common_word: "Тоді бот вважав би містом слово «{word}». Оберіть іншу назву."
alias.ambiguous_place: "Уточніть кодом, яке місце: {candidates}."
alias.unknown_place: "Такого міста чи аеропорту бот не знає."

answer.too_many: "Відповідей уже {max_count}. Видаліть непотрібні."
answer.invalid_keywords: "Ключові слова: через кому, кожне від {min_length} літер, разом до {max_length}."
answer.invalid_length: "Відповідь має бути від 1 до {max_length} знаків."

correction.too_many: "Виправлень уже {max_count}. Видаліть непотрібні."
correction.not_queued: "Цього повідомлення вже немає в черзі. Можливо, клієнт стер свої дані."
correction.invalid_text: "Приклад має бути до {max_length} знаків, без телефонів і адрес пошти."
correction.unknown_label: "Такої мітки модель не має."
correction.out_of_scope_spans: "У повідомленні не на тему слів не позначають. Зніміть позначки або змініть дію клієнта."
correction.invalid_spans: "Позначки мають охоплювати цілі слова й не перетинатися."
