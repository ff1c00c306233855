"""A list's count, in the style that it is shown in."""

from string import ascii_lowercase

_ROMAN = dict(
    zip(
        [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1],
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)
_LARGEST_IN_LETTERS = 3999
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "ganada": "가나다라마바사아자차카타파하",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}
_HAN_DIGITS = ["", *"一二三四五六七八九"]


def numeral(count: int, style: str) -> str:
    """Styles go by Word's names. One that is not known gives digits."""
    if style in ("none", "bullet"):
        return ""
    if style == "decimalZero":
        return f"{count:02}"
    if not 0 < count <= _LARGEST_IN_LETTERS:
        return str(count)
    if alphabet := _ALPHABETS.get(style):
        rounds, place = divmod(count - 1, len(alphabet))
        return alphabet[place] * (rounds + 1)
    if style.endswith("Roman"):
        return roman(count).upper() if style == "upperRoman" else roman(count)
    if style == "ordinal":
        last = 0 if count % 100 in (11, 12, 13) else count % 10
        return f"{count}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"
    if style.startswith("decimalEnclosedCircle") and count <= 20:
        return chr(ord("①") + count - 1)
    if style.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCount")) and count < 100:
        tens, units = divmod(count, 10)
        return _HAN_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _HAN_DIGITS[units]
    return str(count)


def roman(count: int) -> str:
    text = ""
    for value, letters in _ROMAN.items():
        times, count = divmod(count, value)
        text += letters * times
    return text


def letters_for(count: int) -> str:
    """From a to z, and then aa, ab and so on."""
    text = ""
    while count:
        count, place = divmod(count - 1, len(ascii_lowercase))
        text = ascii_lowercase[place] + text
    return text
