"""What the forms of a word have in common.

A word in Latin letters is stemmed in its text's language, and unless that is English the stem is
tagged with it: "de·vertrag". A query is stemmed in all these languages. So it meets each text in
that text's own language, and a wrong guess at either one's costs no more than some word forms.
Any other script has one stemmer, and needs no guess.
"""

import re
import threading
from functools import cache

import Stemmer  # type: ignore[import-not-found]  # a C extension with no stubs

from text.normalising import fold
from text.scripts import HANGUL, UNSPACED, script_of

TAG = "·"
LONGEST_STEM = 64
_ALGORITHMS = {
    "CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi", "TAMIL": "ta",
    "ARMENIAN": "hy", "pl": "polish", "cs": "czech",
}  # fmt: skip
_IRREGULAR_ENGLISH = """
    begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven
    fall:fell,fallen fight:fought fly:flew,flown foot:feet freeze:froze,frozen get:got
    give:gave,given go:went,gone,goes grow:grew,grown hide:hid,hidden hold:held keep:kept
    know:knew,known lead:led lend:lent lose:lost make:made man:men mean:meant meet:met pay:paid
    rise:rose,risen run:ran say:said see:seen seek:sought sell:sold send:sent show:shown
    sing:sang,sung speak:spoke,spoken spend:spent stand:stood steal:stole,stolen take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown win:won withdraw:withdrew,withdrawn
    woman:women write:wrote,written
"""
_REGULAR = {
    form: word
    for word, _, forms in (entry.partition(":") for entry in _IRREGULAR_ENGLISH.split())
    for form in forms.split(",")
}
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_NUMBER_MARKS = str.maketrans(".,^-", "··˄˗")  # ASCII marks would split it in the file index
_WITHOUT_SPACES = re.compile(f"[{UNSPACED}{HANGUL}]")
_UNSPACED_STOP = re.compile(
    "为什么|為什麼|什么|什麼|怎么样|怎么|怎麼|如何|哪些|哪个|哪里|多少|是否|请问|[的了是吗嗎呢哪]"
    "|について|ですか|ますか|でしょうか|とは|[をはがの]"
)
_KOREAN_QUESTION = re.compile("(?:무엇|얼마|어디|언제|누구|어떻).*")
_KOREAN_PARTICLE = re.compile(
    "(?<=.)(?:(?:에서|에게|으로|부터|까지|[에로와과])[는도의]?|[은는이가을를의도만]"
    "|입니[다까]|인가요?|이다|(?:합|됩)니[다까]|[하되]나요|[한된했]다)$"
)
_ATTACHED = {  # conjunctions, prepositions and articles that are written as part of the next word
    "ARABIC": re.compile("[وف]?(?:[بك]?ال|لل|[بلك])?"),
    "HEBREW": re.compile("ו?(?:כש|ש)?[בכלמ]?ה?"),
}
_HEBREW_ENDING = re.compile("(?<=...)(?:ימ|ות|[הת])$")
_SAME_LETTERS = str.maketrans("ךםןףץ", "כמנפצ") | str.maketrans("یکё", "يكе")
_stemming = threading.Lock()  # a stemmer keeps the word that it is working on


def stems_of(word: str, language: str) -> list[tuple[str, ...]]:
    """For each unit of the word, every stem that it may have.

    A word is one unit. In a script without spaces, each pair of characters is one.
    """
    if word[0].isdigit() or word[0] == "^":
        digits = (str(int(each)) if each.isdecimal() else each for each in _THOUSANDS.sub("", word))
        return [("".join(digits).translate(_NUMBER_MARKS)[:LONGEST_STEM],)]
    script = script_of(word[0])
    if script == "HANGUL":
        return _korean(word)
    if _WITHOUT_SPACES.match(word):
        return [(pair,) for run in _UNSPACED_STOP.split(word) if run for pair in _pairs(run)]
    word = word[:LONGEST_STEM].lower()
    if script == "LATIN":
        return [(_latin(word, language),)]
    word = word.translate(_SAME_LETTERS)
    readings = _without_particles(fold(word), script) if script in _ATTACHED else [word]
    stems = dict.fromkeys(filter(None, (_in_script(each, script) for each in readings)))
    return [tuple(stems)] if stems else []


def untagged(term: str) -> str:
    tag, found, stem = term.partition(TAG)
    return stem if found and tag.isalpha() else term


def _latin(word: str, language: str) -> str:
    if len(word) == 1:
        return fold(word)
    if language == "en":
        return _snowball(_REGULAR.get(word) or fold(word), language)
    stem = fold(_snowball(word.replace("i̇", "i"), _ALGORITHMS.get(language, language)))
    return f"{language}{TAG}{stem}"[:LONGEST_STEM]


def _in_script(word: str, script: str) -> str:
    if script == "HEBREW":
        return _HEBREW_ENDING.sub("", word)
    return fold(_snowball(word, _ALGORITHMS[script]) if script in _ALGORITHMS else word)


def _without_particles(word: str, script: str) -> list[str]:
    """Each way to read it, since the same letters also begin words."""
    ends = range(max(len(word) - 2, 1))
    return [word[end:] for end in ends if _ATTACHED[script].fullmatch(word[:end])]


def _korean(word: str) -> list[tuple[str, ...]]:
    if _KOREAN_QUESTION.match(word):
        return []
    bare = _KOREAN_PARTICLE.sub("", word)
    if len(bare) == 1 and bare != word:  # 집은 is 집 with a particle, but 회의 is one word
        return [(bare, word[:2])]
    return [(pair,) for pair in _pairs(bare)]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _snowball(word: str, algorithm: str) -> str:
    with _stemming:
        return str(_stemmer(algorithm).stemWord(word)) or word


@cache
def _stemmer(algorithm: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(algorithm, 0)
