"""Text as search terms and as sentences, in languages with and without spaces."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: scripts whose words no space sets apart.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0002ffff"
)
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\u0900-\u0963\u0966-\u0dff"  # not matched by \w
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_WORD = re.compile(rf"\d+(?:[.,]\d+)+|[A-Z](?:\.[A-Z]\b)+|[\w{_MARKS}]+")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_IDENTIFIER_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_UNSPACED_STOP = re.compile(
    "为什么|為什麼|什么|什麼|怎么样|怎么|怎麼|如何|哪些|哪个|哪里|多少|是否|请问|[的了是吗嗎呢哪]"
    "|について|ですか|ますか|でしょうか|とは|[をはがの]"
)
_PLURAL = re.compile(r"(?<=\w{2}[^sui])s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|(?<!e)ed)$|(?<=\w{4})(?:ly|ure|ation|at(?:e|ed|ing))$")
_SECOND_ENDING = re.compile(r"(?<=\w{5})(?:ment|ence|ent|ance|er)$|(?<=\w{3}[st])(?:ion|or)$")
_LOOSE_END = re.compile(r"(?<=\w{3})e$|(?<=\w{2}([b-df-hj-np-rtv-z]))\1$")

# Each word with the forms that no ending explains.
_IRREGULAR_FORMS = """
    use:used,using child:children man:men woman:women born:birth die:died,dies,death win:won,winner
    write:wrote,written,writer build:built make:made,maker sing:sang,sung,singer pay:paid sell:sold
    buy:bought begin:began,begun speak:spoke,spoken take:took,taken give:gave,given hold:held
    lead:led,leader choose:chose,chosen keep:kept send:sent spend:spent grow:grew,grown run:ran
    teach:taught,teacher own:owned,owner play:player decide:decision,decisions
"""
_IRREGULAR = {
    form: word
    for word, _, forms in (entry.partition(":") for entry in _IRREGULAR_FORMS.split())
    for form in forms.split(",")
}
_LONGEST_TERM = 64

_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being between both
    but by can could did do does doing during each for from had has have having he her here hers him
    his how i if in into is it its itself just me more most much my no nor not of on once only or
    other our out over own s same she should so some such t than that the their them then there
    these they this those through to too under until up very was we were what when where whether
    which while who whom whose why will with would you your
    aber auf aus bei das dem der des die ein eine einem einen einer für im ist nicht oder sich sind
    über und vom von wann warum welche welcher welches wer werden wie wird wo wurde zu zum zur
    au aux avec ce ces cette dans de du elle en est et il la le les ou où pourquoi qu que quel
    quelle quelles quels qui sont sur un une
    como cómo cuál cuáles cuándo del dónde el las los para por qué quién se una y
    ao che da di é em os qual quais uma het een
    в и из к как какие какой когда кто на не о по почему с что это
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_LONGEST_CACHED = 40


def terms(text: str) -> list[str]:
    """The words that a search should match: folded and stemmed, without the commonest ones."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text))
    return list(chain.from_iterable(map(_terms_of, words)))


def count_words(text: str) -> int:
    """The length of a text to its reader. Two characters of an unspaced script make a word."""
    unspaced = sum(map(len, _UNSPACED_RUN.findall(text)))
    return len(_WORD.findall(_UNSPACED_RUN.sub(" ", text))) + unspaced // 2


def _terms_of(word: str) -> tuple[str, ...]:
    return _cached_terms(word) if len(word) <= _LONGEST_CACHED else tuple(_analyse(word))


@lru_cache(maxsize=30_000)
def _cached_terms(word: str) -> tuple[str, ...]:
    return tuple(_analyse(word))


def _analyse(word: str) -> Iterator[str]:
    for index, run in enumerate(_UNSPACED_RUN.split(word)):
        if index % 2:
            for part in filter(None, _UNSPACED_STOP.split(run)):
                yield from (part[i : i + 2] for i in range(max(len(part) - 1, 1)))
        elif run[:1].isdigit() and ("." in run or "," in run):
            number = re.sub("[.,]", "p", _THOUSANDS.sub("", run))  # 3.11 stays one token
            yield number[:_LONGEST_TERM]
        else:
            parts = [part for part in _IDENTIFIER_JOINT.split(run.replace(".", "")) if part]
            for part in ["".join(parts), *parts] if len(parts) > 1 else parts:
                is_acronym = part.isupper() and len(part) > 1  # US, WHO, IT
                if (is_acronym or part.lower() not in STOP_WORDS) and (folded := _fold(part)):
                    yield _stem(folded[:_LONGEST_TERM])


def _fold(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold())).translate(_PLAIN_LETTERS)


def _stem(word: str) -> str:
    """Strips the commonest endings, most of which English shares with its neighbours."""
    word = _IRREGULAR.get(word, word)
    word = _SECOND_ENDING.sub("", _ENDING.sub("", _PLURAL.sub("", word)))
    word = _LOOSE_END.sub("", word)
    return word[:-1] + "i" if len(word) > 3 and word.endswith("y") else word
