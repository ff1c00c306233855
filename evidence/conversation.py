"""What a writer says to the reader that states no fact: remarks, advice, and what is not known."""

import re

from text.words import is_stop_word

_ASSENT = r"(?:(?:sure|certainly|of course|absolutely|okay|ok|great|gerne?|claro|bien sûr)\W+)?"
_PRESENTS = re.compile(
    rf"""{_ASSENT}(?:
      (?:here|below)(?:['’]s|[ ]is|[ ]are|[ ]you)\b
    | (?:I|we)(?:['’]ve|['’]ll|[ ]have|[ ]will)?[ ]
      (?:summari[sz]|compil|put[ ]together|prepar|gather|outlin|organi[sz]|research|review)
    | hier[ ](?:ist|sind|is|zijn)\b | voici\b | aquí[ ](?:tienes|tiene|está)\b | aqui[ ]está\b
    | ecco\b | вот\b | 以下[是为は] | 다음은 | إليك
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_OFFERS = re.compile(
    r"""\b(?:let[ ](?:me|us)[ ]know | feel[ ]free | hope[ ](?:this|that|it)[ ]helps
    | (?:don['’]t|do[ ]not)[ ]hesitate | just[ ](?:ask|say|tell[ ]me)
    | I(?:[ ]can|[ ]could|['’]d[ ]be|['’]m[ ]happy|[ ]am[ ]happy|[ ]would[ ]be)[ ]
    | lass(?:en[ ]Sie)?[ ](?:es[ ])?mich[ ]wissen | sag(?:en[ ]Sie)?[ ](?:mir[ ])?Bescheid
    | n['’]hésitez?[ ]pas | dites-moi | avísame | házmelo[ ]saber | fammi[ ]sapere | me[ ]avise
    | laat[ ]het[ ]me[ ]weten | дайте[ ]знать)
    | ^happy[ ]to[ ] | 请告诉我 | お知らせください | 알려[ ]?주세요 | أخبرني""",
    re.IGNORECASE | re.VERBOSE,
)
# As in "Here is the catch: it was banned" and "I can confirm that it was banned".
_GOES_ON_TO_TELL = re.compile(
    r"[:：;]\s*[^\W\d]|\bI (?:\w+ ){1,3}that\b|\b(?:and|but) found\b"
    r"|[%$€£¥]|\d[.,]\d|\b(?!(?:19|20)\d\d\b)\d{3}"
)
_CANNOT_ANSWER = re.compile(
    r"""\bI(?:[ ](?:do|did|could|can)[ ]?(?:not|n?['’]t)|(?:['’]m|[ ]am|[ ]was)[ ](?:unable|not))
      [ ](?:\w+[ ]){0,2}(?:know|have|find|see|answer|say|tell|determine|confirm|locate|sure)\b
    | \b(?:context|documents?|sources?|passages?|excerpts?|texts?)(?:[ ]\w+){0,2}[ ]
      do(?:es)?[ ]?n(?:o|['’])t[ ](?:\w+ly[ ])?(?:say|mention|state|specify|contain|provide|give)\b
    | \bno[ ](?:information|mention)[ ](?:about|on|of|in|regarding)\b
    | [?？]$""",
    re.IGNORECASE | re.VERBOSE,
)
_RECOMMENDS = re.compile(
    r"\b(?:should(?! have)|ought to|(?:I|we) (?:would )?(?:recommend|suggest|advise)"
    r"|you (?:may|might|will) (?:want|need)|it is (?:wise|best|safer|advisable) to)\b",
    re.IGNORECASE,
)
# A word with no ending that an object follows can only be a verb, and first it gives an order.
_ORDER = re.compile(
    r"""(?:(?:if|when|before|after|once|until|to|for|first|then|next|finally)\b[^,]{0,200},[ ]
      |(?:first|then|next|also)[ ])?
    (?: do[ ]not | don['’]t | never | always | please | consider | avoid
      | (?!(?:despite|unlike|like|amid|given|beyond|throughout|near|inside|outside|along|past|upon
            |across|around|behind|beside|toward|within|without|half|meanwhile|overall|later)\b)
        (?P<verb>[a-z]+)(?<![^s]s)(?<![^e]ed)(?<!ing)(?<![^p]ly)(?<!day)
        (?:[ ](?:up|out|off|down|back))?
        [ ](?:the|an?|your|each|every|any|both|it|them|whether|that|sure)
        (?!(?:[ ]\S+){0,3}[ ](?:is|are|was|were|ha[sd]|have)\b) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TELLS_MORE = re.compile(r"[;:]|\b(?:but|though|although|however)\b(?! I\b)|[%$€£¥]", re.IGNORECASE)


def is_advice(sentence: str) -> bool:
    """In English: a recommendation, or an order such as "Before that, test the backup"."""
    order = _ORDER.match(sentence.lstrip("*_ "))
    is_order = order and not is_stop_word((order["verb"] or "").lower(), "en")
    return bool(is_order or _RECOMMENDS.search(sentence))


def gives_no_answer(sentence: str) -> bool:
    """Whether it only asks, or says that the sources do not tell."""
    found = _CANNOT_ANSWER.search(sentence)
    return bool(found and not _TELLS_MORE.search(sentence, found.end()))


def addresses_the_reader(sentence: str) -> bool:
    """Whether it only presents the report or offers more. Such a sentence may name the subject."""
    is_talk = _PRESENTS.match(sentence.lstrip("*_ ")) or _OFFERS.search(sentence)
    return bool(is_talk) and not _GOES_ON_TO_TELL.search(sentence)
