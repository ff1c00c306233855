"""What a question asks for: its separate parts, its names, a numbered section or a summary."""

import re

from text.language import latin_language
from text.sentences import split_sentences
from text.terms import terms
from text.words import is_stop_word

_MOST_PARTS = 10
MOST_KEYWORDS = 48
_LONGEST_QUERY = 300

_NUMBERED = re.compile(
    r"(?:\b(?:section|clause|article|paragraph|chapter|step|rule|item|point|abschnitt|absatz"
    r"|kapitel|schritt|artikel|punkt|ziffer|chapitre|étape|secci[oó]n|cl[aá]usula|art[ií]culo|paso"
    r"|artigo|sezione|articolo|раздел\w*|пункт\w*|стать\w+) |§ ?|第)"
    r"(\d+(?:\.\d+)*)(?![.,]?\d)[条條章節节]?"
    r"|(?<=\bin )(\d+(?:\.\d+)+)(?=\s*[?.]?$)",
    re.IGNORECASE,
)
# Words that say what kind of answer is wanted, and that the answer itself has no need of.
_FRAMING = re.compile(
    r"https?://\S+|\b(?:explain|describe|summari[sz]e|please|tell me|give me|an overview"
    r"|(?<=how )(?:many|long|often|high|tall|big|old|far)|(?<=what )(?:kinds?|sorts?|year)"
    r"|(?:say|state|happen|work|mean)s?(?= about| ?\?|$)|differ(?:s|ences?)?|compare|versus|vs"
    r"|(?<=wie )(?:viele?|lange|oft|hoch)|steht(?= i[nm])|gilt)\b"
    r"|介绍|解释|区别|多[长高大久]|教えて(?:ください)?",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(?:please |can you |could you )*(?:summari[sz]e|sum up|what is(?= .+ about\W*$)"
    r"|(?:give me |write )?(?:an? )?(?:short |brief )?(?:summary|overview|tl;?dr)(?: of)?"
    r"|what are the (?:key|main) points (?:of|in)"
    r"|fasse|zusammenfassung|r[eé]sum(?:e[rz]?|a|ir)|riassumi|vat|总结|概括)(?![a-z])"
    r"(.{0,300}?)(?: about| zusammen| samen| for me|,? please| briefly| in \w+ \w+){0,3}\W{0,9}",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(r",? and (?=(?:wh(?:at|o|y|en|ere|ich)|how)\b)|; ", re.IGNORECASE)
_TOKEN = re.compile(r"\w+(?:[.'’&-]\w+)*|\S")
_BRACKETED = re.compile(r"[《「『“\"]([^《》「」『』“”\"\n]{2,60})[》」』”\"]|([ァ-ヺー]{4,30})")
_WITHIN_NAMES = frozenset(["of", "the", "de", "del", "la", "van", "von", "der", "da", "di"])
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|their|them|he|his|him|she|her|this|that|these|those|there)\b|^and\b|[它他她这那]",
    re.IGNORECASE,
)


def parts_of(query: str, earlier: str = "") -> list[str]:
    """The separate questions in a query. One that points back is given what it points to."""
    if subject_to_summarise(query) is not None:
        return [query]
    sentences = split_sentences(query)
    questions = [
        half
        for sentence in sentences
        if sentence.endswith(("?", "？"))
        for half in _NEXT_QUESTION.split(sentence)
    ]
    if len(questions) < 2:
        questions = [query] if len(set(terms(query))) <= MOST_KEYWORDS else sentences
    parts = []
    for question in questions[:_MOST_PARTS]:
        before = query.partition(question)[0] or earlier
        depends_on_earlier = (
            _POINTS_BACK.search(question) or len(terms(without_framing(question))) < 2
        )
        if before and depends_on_earlier and not names_in(question):
            subject = ", ".join(names_in(before)[:3]) or " ".join(_keywords(before)[:5])
            question = f"{question} ({subject})" if subject else question
        parts.append(question)
    return [part for part in dict.fromkeys(parts) if terms(part)] or [query]


def without_framing(question: str) -> str:
    """The words that an answer should hold."""
    bare = _NUMBERED.sub(lambda found: f" {found[1] or found[2]}", _FRAMING.sub(" ", question))
    return " ".join(bare.split()) if terms(bare) else question


def as_query(question: str) -> str:
    question = " ".join(question.split())
    if len(question) > _LONGEST_QUERY:
        return " ".join(_keywords(question))[:_LONGEST_QUERY]
    return question


def number_asked_for(question: str) -> str | None:
    """Of a section, clause or step: "4.12" for "What does section 4.12 say?"."""
    found = _NUMBERED.search(question)
    return (found[1] or found[2]) if found else None


def subject_to_summarise(question: str) -> str | None:
    """ "this contract" for "Summarise this contract". None if no summary is asked for."""
    found = _SUMMARY.fullmatch(question.strip())
    return found[1].strip() if found else None


def names_in(text: str) -> list[str]:
    """Runs of capitalised words, and titles in quotation marks."""
    names = [quoted or foreign for quoted, foreign in _BRACKETED.findall(text)]
    language = latin_language(text) or "en"
    for sentence in split_sentences(text):
        run: list[str] = []
        for place, token in enumerate([*_TOKEN.findall(sentence), "."]):
            if token[0].isupper() or (run and token in _WITHIN_NAMES):
                run.append(token)
                continue
            # The first word of a sentence has its capital, name or not.
            if run and not (place == 1 and run[0].istitle()):
                names.append(_trimmed(run, language))
            run = []
    return [name for name in dict.fromkeys(names) if len(name) > 1]


def _keywords(question: str) -> list[str]:
    language = latin_language(question) or "en"
    words = dict.fromkeys(_TOKEN.findall(without_framing(question)))
    return [word for word in words if len(word) > 1 and terms(word, language)]


def _trimmed(run: list[str], language: str) -> str:
    kept = [
        place
        for place, word in enumerate(run)
        if word not in _WITHIN_NAMES and word != "I" and not is_stop_word(word, language)
    ]
    name = " ".join(run[kept[0] : kept[-1] + 1]) if kept else ""
    return re.sub("['’]s$|^I['’].*", "", name)
