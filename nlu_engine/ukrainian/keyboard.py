"""What the keys of a US keyboard type in the Ukrainian and Russian layouts."""

US_KEYS = "qwertyuiop[]asdfghjkl;'zxcvbnm,./`\\" + 'QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?^&'
UKRAINIAN_KEYS = "йцукенгшщзхїфівапролджєячсмитьбю.'ґ" + "ЙЦУКЕНГШЩЗХЇФІВАПРОЛДЖЄЯЧСМИТЬБЮ,:?"
RUSSIAN_KEYS = UKRAINIAN_KEYS.translate(str.maketrans("їіє'ЇІЄ", "ъыэёЪЫЭ"))

TO_UKRAINIAN = str.maketrans(US_KEYS, UKRAINIAN_KEYS)
TO_RUSSIAN = str.maketrans(US_KEYS, RUSSIAN_KEYS)
