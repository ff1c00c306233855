"""What a question asks about: its keywords, its names and its separate parts."""

import calendar
import re

from text.sentences import split_sentences
from text.stop_words import STOP_WORDS
from text.terms import terms

MOST_PARTS = 10
MOST_KEYWORDS = 24
LONGEST_QUERY = 300

# Words that say what kind of answer is wanted, and that the answer itself has no need of.
_COMPARING = re.compile(
    r"\b(?:differ(?:s|ences?)?|different(?= from)|compar(?:e[sd]?|ing|ison)|contrast|versus|vs)\b"
    r"|区别|區別|不同|比较|違い",
    re.IGNORECASE,
)
_HOW_MUCH = r"(?<=wie )(?:viele?|lange|oft|hoch|heißt)|combien|[cq]u[aá]nt[aeio]s?"
_FRAMING = re.compile(
    r"https?://\S+|\b(?:explain|describe|summari[sz]e|please|tell me|give me|happens?"
    r"|(?<=how )(?:many|long|often)|(?<=what )(?:kinds?|sorts?|year)|(?<=the )name(?= of)"
    r"|(?:work|mean|get)(?=\s?\?)|(?<=do I )(?:use|get)|an overview"
    rf"|(?:latest|recent) (?:developments|advances|news|trends)|gibt es|{_HOW_MUCH})\b"
    r"|介绍|解释|教えて(?:ください)?",
    re.IGNORECASE,
)
_FACTUAL = re.compile(
    r"\b(?:who|whom|when(?= (?:was|were|did|is|does|will))|where|which|what|how (?:many|much|long"
    r"|old|far|tall|high|big)|wer|wann|wo|welche[rs]?|qui|quand|où|quién|cuándo|dónde|quem|onde"
    rf"|{_HOW_MUCH})\b|多少|多[长高大久]|哪|谁|何时|什么时候|いつ|どこ|誰",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(r"\b(?:why|what (?:are|were)|explain|describe)\b|哪些", re.IGNORECASE)
_SURVEYING = re.compile(r"\b(?:what (?:are|were)|latest|recent|overview)\b|哪些", re.IGNORECASE)
_ASKING = re.compile(r"[?？؟]|^(?:how|wh(?:at|o|y|en|ere|ich))\b", re.IGNORECASE)
_WHO_DID = re.compile(r"[Ww]ho (?:first |originally )?([a-z]+) ([^?,\"]{1,60})\??")
_TOKEN = re.compile(r"\w+(?:[.'’&-]\w+)*|\S")
_IDENTIFIER = re.compile(r"[a-z]{2}\.[A-Za-z]{2}|[a-z]_[a-z]|[a-z][A-Z]")
_BRACKETED = re.compile(r"[《「『“\"`]([^《》「」『』“”\"`\n]{2,60})[》」』”\"`]|([ァ-ヺー]{4,30})")
_WITHIN_NAMES = frozenset(["of", "the", "de", "del", "la", "van", "von", "der", "da", "di"])
_OPENERS = frozenset(".:|-*•¿")
_MONTHS = frozenset(calendar.month_name)
_NO_NAME = STOP_WORDS["en"] | _WITHIN_NAMES
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|their|them|he|his|him|she|her|this|that|these|those|there)\b|^and\b|[它他她这那]",
    re.IGNORECASE,
)


def keywords(question: str) -> list[str]:
    """The terms that an answer should hold, each once, in the question's order."""
    # With no names to set side by side, a source that speaks of differing is the best there is.
    asked = unframed(question) if sides_of(question) else _FRAMING.sub(" ", question)
    return [*dict.fromkeys(terms(asked) or terms(question))]


def words_for(question: str, wanted: set[str]) -> str:
    """The words of the question that give any of the `wanted` terms, to be sent as a search."""
    words = _TOKEN.findall(question)
    return " ".join(dict.fromkeys(word for word in words if wanted.intersection(terms(word))))


def as_query(question: str) -> str:
    question = " ".join(question.split())
    if len(question) > LONGEST_QUERY:
        return words_for(question, set(keywords(question)[:MOST_KEYWORDS]))[:LONGEST_QUERY]
    return question


def names_in(text: str) -> list[str]:
    """Runs of capitalised words, identifiers from code, and titles in quotation marks."""
    names = [quoted or foreign for quoted, foreign in _BRACKETED.findall(text)]
    for sentence in split_sentences(text):
        run: list[str] = []
        tokens = [".", *_TOKEN.findall(sentence), "."]
        for index, token in enumerate(tokens):
            if _IDENTIFIER.search(token) and token[0].islower():
                names.append(token)
            elif token[0].isupper() or (run and token in _WITHIN_NAMES):
                run.append(token)
                continue
            # The first word of a sentence or an item has its capital, name or not.
            if len(run) > 1 or (run and not (tokens[index - 2] in _OPENERS and run[0].istitle())):
                names.append(_trimmed(run))
            run = []
    return [name for name in dict.fromkeys(names) if terms(name) and name not in _MONTHS]


def parts_of(query: str, earlier: str = "") -> list[str]:
    """The separate questions in a query. One that points back is given what it points to."""
    sentences = split_sentences(query)
    questions = [each for each in sentences if each.endswith(("?", "？"))]
    if len(questions) < 2 and len(keywords(query)) <= MOST_KEYWORDS * 2:
        questions = [query]
    elif len(questions) < 2:
        questions = sentences
    parts = []
    for question in questions[:MOST_PARTS]:
        before = earlier or query.partition(question)[0]
        leans = _POINTS_BACK.search(question) or len(keywords(question)) < 2
        if before and leans and not names_in(question):
            subject = ", ".join(names_in(before)[:3]) or words_for(
                before, set(keywords(before)[:5])
            )
            question = f"{question} ({subject})" if subject else question
        parts.append(question)
    return [part for part in dict.fromkeys(parts) if keywords(part)] or [query]


def sides_of(question: str) -> list[str]:
    """A comparison as one question about each thing compared. Any other question has no sides."""
    names = names_in(unframed(question)) if _COMPARING.search(question) else []
    if not 2 <= len(names) <= 4:
        return []
    others = ("|".join(re.escape(each) for each in names if each not in name) for name in names)
    return [" ".join(re.sub(other, " ", unframed(question)).split()) for other in others if other]


def deed_in(question: str) -> tuple[str, str] | None:
    """The verb and the object of a question such as "Who built the bridge?"."""
    found = _WHO_DID.fullmatch(question.strip())
    return (found[1], found[2]) if found and terms(found[1]) else None


def asks_for_a_fact(question: str) -> bool:
    is_open = _OPEN_ENDED.search(question) or _COMPARING.search(question)
    return bool(_FACTUAL.search(question)) and not is_open


def asks_for_a_survey(question: str) -> bool:
    """A topic or a list, to which each further source adds something."""
    return bool(_SURVEYING.search(question)) or not _ASKING.search(question)


def unframed(question: str) -> str:
    return _COMPARING.sub(" ", _FRAMING.sub(" ", question))


def _trimmed(run: list[str]) -> str:
    kept = [
        index
        for index, word in enumerate(run)
        if word.lower() not in _NO_NAME or (word.isupper() and len(word) > 1)
    ]
    return re.sub("['’]s$", "", " ".join(run[kept[0] : kept[-1] + 1])) if kept else ""
