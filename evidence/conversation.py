"""What a chat assistant says to its reader around a report, which is about no part of the world."""

import re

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
_TELLS_MORE = re.compile(r"[;:]|\b(?:but|though|although|however)\b(?! I\b)|[%$€£¥]", re.IGNORECASE)


def gives_no_answer(sentence: str) -> bool:
    """Whether it only asks, or says that the sources do not tell."""
    found = _CANNOT_ANSWER.search(sentence)
    return bool(found and not _TELLS_MORE.search(sentence, found.end()))


def addresses_the_reader(sentence: str) -> bool:
    """Whether it only presents the report or offers more. Such a sentence may name the subject."""
    is_talk = _PRESENTS.match(sentence.lstrip("*_ ")) or _OFFERS.search(sentence)
    return bool(is_talk) and not _GOES_ON_TO_TELL.search(sentence)
