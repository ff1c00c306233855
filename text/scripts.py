"""Writing systems. Each constant is a set of characters, to be put between a pattern's brackets."""

import unicodedata

KANA = "\u3041-\u30fa\u30fc-\u30ff"
HAN = "\u3005\u3400-\u9fff\U00020000-\U0002ffff"
HANGUL = "\uac00-\ud7a3"
CJK = KANA + HAN + HANGUL
SOUTH_EAST_ASIAN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
UNSPACED = KANA + HAN + SOUTH_EAST_ASIAN  # no space sets their words apart, as one does in Korean
WIDE = KANA + HAN + "\u3000-\u303f\u30fb\uff00-\uffef"  # Chinese and Japanese, with punctuation
ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0670"  # often left unwritten
MARKS = ACCENTS + "\u0900-\u0963\u0970-\u0dff"  # parts of words that \w does not match


def script_of(character: str) -> str:
    """As Unicode names it: "LATIN", "CYRILLIC", "HANGUL", and "CJK" for a Chinese character."""
    return unicodedata.name(character, "?").partition(" ")[0]
